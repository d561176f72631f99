def counted(values):
    """The marks of nine judges, without the two lowest and the two highest, in order."""
    v = sorted(values)
    return v[2:7]
