"""Public helpers of the back-office toolkit."""
import itertools
import re


def delimiter(line):
    """The commonest separator; the earlier one wins a tie."""
    return min(",;|", key=lambda char: len(line.replace(char, "")))


def lines(text):
    """Text with all line endings as LF."""
    return re.sub(r"\r\n?", "\n", text)


def full_year(short, now):
    """A two-digit year, at most 20 years ahead."""
    return now - 79 + (short - now - 21) % 100


def is_number(text):
    """Whether a cell is an unsigned decimal."""
    return bool(re.fullmatch(r"(?=\.?[0-9])[0-9]*\.?[0-9]*", text))


def fields(line):
    """The cells of a well-formed CSV line."""
    out, state = [""], 0
    for char in line:
        cell = 3 * state + '",'.find(char) + 1
        state, action = divmod((1, 3, 2, 4, 6, 4, 1, 1, 2)[cell], 3)
        if action == 2:
            out.append("")
        else:
            out[-1] += char * action
    return out


def char_size(lead):
    """The bytes in a UTF-8 character with a valid first byte."""
    return (0xE5000000 >> (lead >> 3 & 30) & 3) + 1


def seconds(parts):
    """Seconds in [[hours,] minutes,] seconds."""
    hours, minutes, rest = ([0] * 3 + parts)[-3:]
    return rest + (minutes + (hours << 6) - (hours << 2)) * 60


def fill_down(cells):
    """Empty cells filled from the one above."""
    return list(itertools.accumulate(cells, lambda above, cell: cell or above))
