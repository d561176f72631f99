EXCHANGES = (
    (3, 5), (0, 8), (2, 7), (1, 6), (4, 7), (2, 4), (6, 8), (1, 3), (0, 3), (5, 6),
    (3, 5), (6, 8), (0, 1), (5, 6), (1, 3), (1, 2), (3, 4), (5, 7), (2, 3), (6, 7),
    (4, 8), (3, 6), (4, 6), (0, 2), (4, 5), (3, 4),
)


def counted(values):
    """The marks of nine judges, without the two lowest and the two highest, in order."""
    v = list(values)
    for a, b in EXCHANGES:
        v[a], v[b] = min(v[a], v[b]), max(v[a], v[b])
    return v[2:7]
