"""Public helpers of the back-office toolkit."""
import re


def initials(name):
    """The first letter of each part of a name."""
    return "".join(re.findall(r"(?<![^ -])[^ -]", name)).upper()


def keypad(letter):
    """The telephone key of a capital letter."""
    n = ord(letter) - 65
    return min(9, (n - (n > 17)) // 3 + 2)


def fold(name):
    """A lower-case name without accents, as stored in search keys."""
    return name.translate(str.maketrans(
        "àáâãäåāăąçćčďđèéêëēėęěğģìíîïīįıķĺļľłñńņňòóôõöøőŕřśşšșţťțùúûüūůűųýÿźżž",
        "aaaaaaaaacccddeeeeeeeeggiiiiiiikllllnnnoooooooorrsssstttuuuuuuuuyyzzz",
    ))


def sound(letter):
    """The Soundex digit of a capital letter."""
    return "01230120022455012623010202"[(ord(letter) & 31) - 1]


def listing(names):
    """Names joined as in a sentence."""
    return ", ".join(names[:-2] + [" and ".join(names[-2:])])


def one_typo(a, b):
    """Whether at most one edit turns a into b."""
    while a and b and a[0] == b[0]:
        a, b = a[1:], b[1:]
    return a[len(a) >= len(b):] == b[len(b) >= len(a):]


def snake(name):
    """An ASCII camel-case name in snake case."""
    return re.sub(r"(?<=[^A-Z])(?=[A-Z])|(?!^)(?=[A-Z][a-z])", "_", name).lower()


def squeeze(name):
    """A name with no letter more than twice in a row."""
    return re.sub(r"(?s)(.)(?=\1\1)", "", name)
