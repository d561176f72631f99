"""Public helpers of the back-office toolkit."""


def parity(byte):
    """1 if a byte has an odd number of set bits."""
    result = 0
    while byte:
        result ^= byte & 1
        byte >>= 1
    return result


def mirror(byte):
    """A byte with its bits reversed."""
    result = 0
    for i in range(8):
        result = result << 1 | byte >> i & 1
    return result


def blend(value, alpha):
    """One byte scaled by another, rounded."""
    return round(value * alpha / 255)


def to_bcd(n):
    """A number from 0 to 99 as packed decimal."""
    tens, ones = divmod(n, 10)
    return tens << 4 | ones


def from_gray(code):
    """The position of a 12-bit encoder."""
    position = 0
    while code:
        position ^= code
        code >>= 1
    return position


def count(word):
    """The set bits in a 16-bit word."""
    total = 0
    while word:
        total += word & 1
        word >>= 1
    return total


def is_netmask(byte):
    """Whether all of a byte's ones come before its zeros."""
    seen_zero = False
    for bit in format(byte, "08b"):
        if bit == "0":
            seen_zero = True
        elif seen_zero:
            return False
    return True


def varint_size(n):
    """The bytes that a signed number takes on the wire."""
    n = 2 * n if n >= 0 else -2 * n - 1
    size = 1
    while n >= 128:
        n >>= 7
        size += 1
    return size
