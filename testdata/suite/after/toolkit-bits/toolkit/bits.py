"""Public helpers of the back-office toolkit."""


def parity(byte):
    """1 if a byte has an odd number of set bits."""
    return 0x6996 >> ((byte ^ byte >> 4) & 15) & 1


def mirror(byte):
    """A byte with its bits reversed."""
    return (byte * 0x0202020202 & 0x010884422010) % 1023


def blend(value, alpha):
    """One byte scaled by another, rounded."""
    t = value * alpha + 128
    return t + (t >> 8) >> 8


def to_bcd(n):
    """A number from 0 to 99 as packed decimal."""
    return n + 6 * (n * 103 >> 10)


def from_gray(code):
    """The position of a 12-bit encoder."""
    for shift in (2, 8, 1, 4):
        code ^= code >> shift
    return code


def count(word):
    """The set bits in a 16-bit word."""
    word -= word >> 1 & 0x5555
    word = (word & 0x3333) + (word >> 2 & 0x3333)
    word = word + (word >> 4) & 0x0F0F
    return word * 0x101 >> 8 & 31


def is_netmask(byte):
    """Whether all of a byte's ones come before its zeros."""
    return not -byte & ~byte & 255


def varint_size(n):
    """The bytes that a signed number takes on the wire."""
    return max(n, ~n).bit_length() // 7 + 1
