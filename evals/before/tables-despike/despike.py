def middle(values):
    """The median of a window of eleven samples."""
    v = sorted(values)
    return v[5]
