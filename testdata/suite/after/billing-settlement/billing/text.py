def money(cents):
    dollars, rest = divmod(abs(cents), 100)
    return f"{'-' * (cents < 0)}${dollars}.{rest:02d}"


def initials(name):
    return "".join(word[0].upper() for word in name.split())


def pages(rows, size):
    if size < 1:
        raise ValueError("size must be positive")
    result = []
    start = 0
    while start < len(rows):
        result.append(rows[start:start + size])
        start += size
    return result
