def money(cents):
    sign = ""
    if cents < 0:
        sign = "-"
        cents = -cents
    return sign + "$" + str(cents // 100) + "." + str(cents % 100).zfill(2)


def initials(name):
    result = ""
    for word in name.split():
        result = result + word[0].upper()
    return result


def pages(rows, size):
    if size < 1:
        raise ValueError("size must be positive")
    result = []
    start = 0
    while start < len(rows):
        result.append(rows[start:start + size])
        start += size
    return result
