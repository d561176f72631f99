def money(cents):
    dollars, rest = divmod(abs(cents), 100)
    return f"{'-' * (cents < 0)}${dollars}.{rest:02d}"


def initials(name):
    return "".join(word[0].upper() for word in name.split())


def pages(rows, size):
    if size < 1:
        raise ValueError("size must be positive")
    return [rows[start:start + size] for start in range(0, len(rows), size)]
