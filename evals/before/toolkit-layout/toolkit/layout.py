"""Public helpers of the back-office toolkit."""
import math


def centre(outer, inner):
    """The margins on either side, the larger last."""
    spare = outer - inner
    if spare < 0:
        return 0, 0
    left = spare // 2
    return left, spare - left


def columns(width, item, gap):
    """Items that fit in a row, at least one."""
    count, used = 1, item
    while used + gap + item <= width:
        used += gap + item
        count += 1
    return count


def expand(colour):
    """A 12-bit colour as 24 bits."""
    out = 0
    for shift in (8, 4, 0):
        nibble = colour >> shift & 15
        out = out << 8 | nibble << 4 | nibble
    return out


def stride(width, depth):
    """Bytes in a bitmap row, padded to four."""
    size = math.ceil(width * depth / 8)
    while size % 4:
        size += 1
    return size


def reflect(i, size):
    """An index mirrored into an image at least two wide."""
    while not 0 <= i < size:
        if i < 0:
            i = -i
        else:
            i = 2 * (size - 1) - i
    return i


def paeth(left, up, corner):
    """The PNG Paeth predictor."""
    guess = left + up - corner
    a, b, c = abs(guess - left), abs(guess - up), abs(guess - corner)
    if a <= b and a <= c:
        return left
    if b <= c:
        return up
    return corner


def rotate(x, y, turns):
    """A pixel of an 8 by 8 tile after quarter turns."""
    for _ in range(turns % 4):
        x, y = 7 - y, x
    return x, y


def scroll(top, row, height):
    """The first visible row after bringing a row into view."""
    if row < top:
        return row
    if row >= top + height:
        return row - height + 1
    return top
