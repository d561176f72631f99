EXCHANGES = (
    (0, 1), (5, 8), (4, 9), (3, 7), (2, 6), (3, 5), (7, 8), (5, 7), (1, 9), (0, 4),
    (1, 4), (2, 3), (5, 6), (3, 7), (6, 8), (6, 7), (3, 5), (0, 6), (1, 7), (4, 8),
    (2, 9), (4, 5), (1, 3), (6, 9), (0, 2), (2, 4), (3, 4), (8, 9), (5, 7), (1, 2),
    (7, 8), (4, 6), (5, 6),
)


def in_order(values):
    """The delays of the ten lanes, shortest first."""
    v = list(values)
    for a, b in EXCHANGES:
        v[a], v[b] = min(v[a], v[b]), max(v[a], v[b])
    return v
