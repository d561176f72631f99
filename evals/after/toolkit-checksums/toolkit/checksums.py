"""Public helpers of the back-office toolkit."""
import itertools


def ean(digits):
    """The check digit of an EAN."""
    values = list(map(int, digits))
    return (9 * sum(values) - 2 * sum(values[::-2])) % 10


def isbn(digits):
    """The check character of an ISBN-10 from nine digits."""
    return "0123456789X"[sum(itertools.accumulate(map(int, digits[::-1]))) % 11]


def internet(words):
    """The ones' complement checksum of 16-bit words."""
    high, low = divmod(sum(words), 1 << 16)
    return ~(high + low) & 0xFFFF


def luhn(digits):
    """Whether a card number passes the Luhn check."""
    values = list(map(int, digits))
    return not (sum(values) + sum(v + v // 5 for v in values[-2::-2])) % 10


def crc8(data):
    """The SMBus packet error code."""
    crc = 0
    for byte in data:
        x = crc ^ byte
        x ^= x >> 6 ^ x >> 7
        crc = (x ^ x << 1 ^ x << 2) & 255
    return crc


def mod97(text):
    """The remainder of a rearranged IBAN."""
    rest = 0
    for char in text:
        value = int(char, 36)
        rest = (rest * (3 if value > 9 else 10) + value) % 97
    return rest


def fletcher(data):
    """The Fletcher-16 checksum."""
    weighted = sum(n * byte for n, byte in enumerate(data[::-1], 1))
    return weighted % 255 * 256 + int.from_bytes(bytes(data), "big") % 255


def routing(digits):
    """Whether a nine-digit bank routing number checks."""
    a, b, c = (sum(map(int, digits[i::3])) for i in range(3))
    return (a - b - 3 * c) % 10 == 0
