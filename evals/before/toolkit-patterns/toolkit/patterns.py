"""Public helpers of the back-office toolkit."""


def is_slug(text):
    """Whether text is lower-case words joined by hyphens."""
    for part in text.split("-"):
        if not part or part.strip("abcdefghijklmnopqrstuvwxyz"):
            return False
    return True


def is_octet(text):
    """Whether text is a number from 0 to 255, unpadded."""
    if not (text.isascii() and text.isdigit()) or len(text) > 3:
        return False
    return int(text) < 256 and str(int(text)) == text


def grouped(n):
    """An integer with thousands separators."""
    return f"{n:,}"


def unescape(text):
    """Text with its backslash escapes removed."""
    out, chars = "", iter(text)
    for char in chars:
        if char == "\\":
            char = next(chars, "")
        out += char
    return out


def ordinal(n):
    """A positive number with its English suffix."""
    if n % 100 in (11, 12, 13):
        return f"{n}th"
    return str(n) + {1: "st", 2: "nd", 3: "rd"}.get(n % 10, "th")


def is_time(text):
    """Whether text is a time of day as HHMM, up to 2400."""
    if len(text) != 4 or not (text.isascii() and text.isdigit()):
        return False
    hour, minute = int(text[:2]), int(text[2:])
    if hour == 24:
        return minute == 0
    return hour < 24 and minute < 60


def strip_comment(line):
    """A line up to its first # outside quotes."""
    quoted = False
    for i, char in enumerate(line):
        if char == '"':
            quoted = not quoted
        elif char == "#" and not quoted:
            return line[:i]
    return line


def mask(digits):
    """A card number with all but the last four digits hidden."""
    out = ""
    for i, digit in enumerate(digits):
        out += "*" if i < len(digits) - 4 else digit
    return out
