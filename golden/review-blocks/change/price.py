def total(x):
    return int(x)
