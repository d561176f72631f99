"""Public helpers of the back-office toolkit."""
import bisect


def cartons(items, size):
    """The cartons that an order needs."""
    return -(-items // size)


def postage(grams):
    """The price in cents of a positive weight."""
    band = bisect.bisect([101, 501], grams)
    return (150, 290, 480)[band] + 95 * max(0, (grams - 1) // 500 - 3)


def container_digit(code):
    """The check digit of a ten-character container number."""
    total = 0
    for char in reversed(code):
        n = int(char, 36)
        total = (2 * total + n + bisect.bisect((11, 22, 31), n)) % 11
    return total % 10


def oversize(a, b, c):
    """Whether length plus girth is over 300 cm."""
    return a + b + c > 150 + max(a, b, c) // 2


def aisle(slot, width):
    """The row and column of a slot on a winding route."""
    return slot // width, min(slot % (2 * width), ~slot % (2 * width))


def per_layer(length, width):
    """Boxes in one layer of a pallet, all facing one way."""
    return max(120 // side * (80 // (length ^ width ^ side)) for side in {length, width})


def dispatch_day(weekday, hour):
    """The weekday on which an order leaves."""
    return min(weekday + (hour + 9) // 24, 5) % 5


def billable(grams, volume):
    """Half-kilos charged, by weight or by cubic centimetres."""
    return (max(5 * grams, volume, 1) - 1) // 2500 + 1
