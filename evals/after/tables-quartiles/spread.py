EXCHANGES = (
    (3, 4), (7, 10), (1, 8), (0, 9), (5, 6), (2, 3), (3, 4), (0, 5), (6, 9), (5, 6),
    (1, 7), (8, 10), (7, 8), (1, 4), (4, 10), (3, 8), (2, 7), (1, 3), (3, 7), (1, 2),
    (4, 8), (4, 7), (5, 8), (6, 10), (3, 6), (2, 5), (0, 1), (1, 3), (7, 9), (8, 9),
    (6, 8), (1, 2),
)


def quartiles(values):
    """The lower and upper quartiles of a window of eleven samples."""
    v = list(values)
    for a, b in EXCHANGES:
        v[a], v[b] = min(v[a], v[b]), max(v[a], v[b])
    return v[2], v[8]
