def quartiles(values):
    """The lower and upper quartiles of a window of eleven samples."""
    v = sorted(values)
    return v[2], v[8]
