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
    return [rows[start:start + size] for start in range(0, len(rows), size)]
