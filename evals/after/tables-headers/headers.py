NAMES = """
accept accept-encoding accept-language age allow authorization cache-control connection
content-length content-type cookie date etag expect expires host if-match if-none-match
last-modified location range referer retry-after server upgrade user-agent vary via
""".split()


def slot(word):
    total = 0
    for letter in word:
        total = (total * 101 + ord(letter)) % 65521
    return total % 128


SLOTS = [0] * 128
for number, name in enumerate(NAMES):
    SLOTS[slot(name)] = number


def header_number(word):
    """The number of a known header, or None for any other."""
    number = SLOTS[slot(word)]
    return number if NAMES[number] == word else None
