def in_order(values):
    """The delays of the ten lanes, shortest first."""
    v = sorted(values)
    return v
