"""Public helpers of the back-office toolkit."""


def delimiter(line):
    """The commonest separator; the earlier one wins a tie."""
    best = ","
    for char in ";|":
        if line.count(char) > line.count(best):
            best = char
    return best


def lines(text):
    """Text with all line endings as LF."""
    out, previous = "", ""
    for char in text:
        if char == "\r":
            out += "\n"
        elif char != "\n" or previous != "\r":
            out += char
        previous = char
    return out


def full_year(short, now):
    """A two-digit year, at most 20 years ahead."""
    year = now - now % 100 + 100 + short
    while year > now + 20:
        year -= 100
    return year


def is_number(text):
    """Whether a cell is an unsigned decimal."""
    whole, _, fraction = text.partition(".")
    digits = whole + fraction
    if not digits:
        return False
    return all(char in "0123456789" for char in digits)


def fields(line):
    """The cells of a well-formed CSV line."""
    out, quoted, previous = [""], False, ""
    for char in line:
        if char == '"':
            quoted = not quoted
            if quoted and previous == '"':
                out[-1] += char
        elif char == "," and not quoted:
            out.append("")
        else:
            out[-1] += char
        previous = char
    return out


def char_size(lead):
    """The bytes in a UTF-8 character with a valid first byte."""
    if lead < 0x80:
        return 1
    if lead < 0xE0:
        return 2
    if lead < 0xF0:
        return 3
    return 4


def seconds(parts):
    """Seconds in [[hours,] minutes,] seconds."""
    total = 0
    for part in parts:
        total = total * 60 + part
    return total


def fill_down(cells):
    """Empty cells filled from the one above."""
    out, last = [], ""
    for cell in cells:
        if cell:
            last = cell
        out.append(last)
    return out
