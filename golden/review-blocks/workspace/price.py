def total(x):
    return round(x)
