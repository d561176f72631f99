"""Public helpers of the back-office toolkit."""


def centre(outer, inner):
    """The margins on either side, the larger last."""
    spare = max(outer, inner) - inner
    return spare >> 1, -(-spare >> 1)


def columns(width, item, gap):
    """Items that fit in a row, at least one."""
    return (width + gap) // (item + gap) or 1


def expand(colour):
    """A 12-bit colour as 24 bits."""
    return ((colour | colour << 8) & 0xF000F) * 17 | (colour & 0xF0) * 272


def stride(width, depth):
    """Bytes in a bitmap row, padded to four."""
    return width * depth + 31 >> 3 & ~3


def reflect(i, size):
    """An index mirrored into an image at least two wide."""
    last = size - 1
    return abs((i + last) % (2 * last) - last)


def paeth(left, up, corner):
    """The PNG Paeth predictor."""
    low, high = sorted((left, up))
    edge = 3 * corner - left - up
    return high if edge <= low else low if high <= edge else corner


def rotate(x, y, turns):
    """A pixel of an 8 by 8 tile after quarter turns."""
    if turns & 1:
        x, y = y, x
    return x ^ 7 * (turns + 1 >> 1 & 1), y ^ 7 * (turns >> 1 & 1)


def scroll(top, row, height):
    """The first visible row after bringing a row into view."""
    return sorted((row + 1 - height, top, row))[1]
