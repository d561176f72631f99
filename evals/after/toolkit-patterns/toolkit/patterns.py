"""Public helpers of the back-office toolkit."""
import re


def is_slug(text):
    """Whether text is lower-case words joined by hyphens."""
    return bool(re.fullmatch(r"(?!-)(?!.*--)[a-z-]*[a-z]", text))


def is_octet(text):
    """Whether text is a number from 0 to 255, unpadded."""
    return bool(re.fullmatch(r"25[0-5]|(2[0-4]|1[0-9]|[1-9]|)[0-9]", text))


def grouped(n):
    """An integer with thousands separators."""
    return re.sub(r"\B(?=(\d{3})+$)", ",", str(n))


def unescape(text):
    """Text with its backslash escapes removed."""
    return re.sub(r"(?s)\\(.?)", r"\1", text)


def ordinal(n):
    """A positive number with its English suffix."""
    index = (n // 10 % 10 != 1) * (n % 10 < 4) * n % 10
    return str(n) + "tsnrhtdd"[index::4]


def is_time(text):
    """Whether text is a time of day as HHMM, up to 2400."""
    return bool(re.fullmatch(r"(?!2[4-9])[0-2][0-9][0-5][0-9]|2400", text))


def strip_comment(line):
    """A line up to its first # outside quotes."""
    return re.match(r'(?:[^"#]|"[^"]*"?)*', line)[0]


def mask(digits):
    """A card number with all but the last four digits hidden."""
    return digits[-4:].rjust(len(digits), "*")
