"""Public helpers of the back-office toolkit."""


def ean(digits):
    """The check digit of an EAN."""
    total = 0
    for i, digit in enumerate(reversed(digits)):
        total += int(digit) * (1 if i % 2 else 3)
    return (10 - total % 10) % 10


def isbn(digits):
    """The check character of an ISBN-10 from nine digits."""
    total = sum((10 - i) * int(d) for i, d in enumerate(digits))
    check = (11 - total % 11) % 11
    return "X" if check == 10 else str(check)


def internet(words):
    """The ones' complement checksum of 16-bit words."""
    total = 0
    for word in words:
        total += word
        if total > 0xFFFF:
            total -= 0xFFFF
    return 0xFFFF - total


def luhn(digits):
    """Whether a card number passes the Luhn check."""
    total = 0
    for i, digit in enumerate(reversed(digits)):
        value = int(digit) * (2 if i % 2 else 1)
        total += value - 9 if value > 9 else value
    return total % 10 == 0


def crc8(data):
    """The SMBus packet error code."""
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc << 1 ^ (7 if crc & 128 else 0)) & 255
    return crc


def mod97(text):
    """The remainder of a rearranged IBAN."""
    digits = "0"
    for char in text:
        if char.isdigit():
            digits += char
        else:
            digits += str(ord(char) - 55)
    return int(digits) % 97


def fletcher(data):
    """The Fletcher-16 checksum."""
    low = high = 0
    for byte in data:
        low = (low + byte) % 255
        high = (high + low) % 255
    return high << 8 | low


def routing(digits):
    """Whether a nine-digit bank routing number checks."""
    total = 0
    for digit, weight in zip(digits, (3, 7, 1) * 3):
        total += int(digit) * weight
    return total % 10 == 0
