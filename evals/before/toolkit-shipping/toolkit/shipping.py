"""Public helpers of the back-office toolkit."""
import math


def cartons(items, size):
    """The cartons that an order needs."""
    full, rest = divmod(items, size)
    if rest:
        full += 1
    return full


def postage(grams):
    """The price in cents of a positive weight."""
    if grams <= 100:
        return 150
    if grams <= 500:
        return 290
    if grams <= 2000:
        return 480
    return 480 + 95 * math.ceil((grams - 2000) / 500)


def container_digit(code):
    """The check digit of a ten-character container number."""
    values = dict(zip("0123456789", range(10)))
    numbers = [n for n in range(10, 39) if n % 11]
    values.update(zip("ABCDEFGHIJKLMNOPQRSTUVWXYZ", numbers))
    total = 0
    for i, char in enumerate(code):
        total += values[char] * 2 ** i
    return total % 11 % 10


def oversize(a, b, c):
    """Whether length plus girth is over 300 cm."""
    height, width, length = sorted((a, b, c))
    girth = 2 * (height + width)
    return length + girth > 300


def aisle(slot, width):
    """The row and column of a slot on a winding route."""
    row, column = divmod(slot, width)
    if row % 2:
        column = width - 1 - column
    return row, column


def per_layer(length, width):
    """Boxes in one layer of a pallet, all facing one way."""
    best = 0
    for a, b in ((length, width), (width, length)):
        count = (120 // a) * (80 // b)
        if count > best:
            best = count
    return best


def dispatch_day(weekday, hour):
    """The weekday on which an order leaves."""
    if hour >= 15:
        weekday = (weekday + 1) % 7
    while weekday >= 5:
        weekday = (weekday + 1) % 7
    return weekday


def billable(grams, volume):
    """Half-kilos charged, by weight or by cubic centimetres."""
    actual = math.ceil(grams / 500)
    bulk = math.ceil(volume / 2500)
    if bulk > actual:
        return bulk
    return max(actual, 1)
