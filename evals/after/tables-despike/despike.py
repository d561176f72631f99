EXCHANGES = (
    (0, 9), (2, 8), (6, 7), (1, 10), (3, 4), (5, 8), (2, 5), (1, 6), (7, 10), (6, 7),
    (3, 9), (0, 4), (4, 9), (0, 3), (5, 10), (2, 7), (1, 2), (5, 6), (7, 8), (2, 5),
    (6, 7), (5, 6), (3, 8), (0, 7), (5, 9), (2, 4), (4, 7), (3, 6), (4, 6), (4, 5),
)


def middle(values):
    """The median of a window of eleven samples."""
    v = list(values)
    for a, b in EXCHANGES:
        v[a], v[b] = min(v[a], v[b]), max(v[a], v[b])
    return v[5]
