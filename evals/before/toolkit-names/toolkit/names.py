"""Public helpers of the back-office toolkit."""


def initials(name):
    """The first letter of each part of a name."""
    out, fresh = "", True
    for char in name:
        if fresh and char not in " -":
            out += char.upper()
        fresh = char in " -"
    return out


def keypad(letter):
    """The telephone key of a capital letter."""
    keys = ["ABC", "DEF", "GHI", "JKL", "MNO", "PQRS", "TUV", "WXYZ"]
    for key, letters in enumerate(keys, 2):
        if letter in letters:
            return key


def fold(name):
    """A lower-case name without accents, as stored in search keys."""
    groups = {
        "a": "àáâãäåāăą", "c": "çćč", "d": "ďđ", "e": "èéêëēėęě",
        "g": "ğģ", "i": "ìíîïīįı", "k": "ķ", "l": "ĺļľł",
        "n": "ñńņň", "o": "òóôõöøő", "r": "ŕř", "s": "śşšș",
        "t": "ţťț", "u": "ùúûüūůűų", "y": "ýÿ", "z": "źżž",
    }
    for plain, marked in groups.items():
        for char in marked:
            name = name.replace(char, plain)
    return name


def sound(letter):
    """The Soundex digit of a capital letter."""
    groups = ["BFPV", "CGJKQSXZ", "DT", "L", "MN", "R"]
    for digit, letters in enumerate(groups, 1):
        if letter in letters:
            return str(digit)
    return "0"


def listing(names):
    """Names joined as in a sentence."""
    if not names:
        return ""
    if len(names) == 1:
        return names[0]
    return ", ".join(names[:-1]) + " and " + names[-1]


def one_typo(a, b):
    """Whether at most one edit turns a into b."""
    if len(a) < len(b):
        a, b = b, a
    if len(a) == len(b):
        return sum(x != y for x, y in zip(a, b)) <= 1
    return any(a[:i] + a[i + 1:] == b for i in range(len(a)))


def snake(name):
    """An ASCII camel-case name in snake case."""
    out = ""
    for i, char in enumerate(name):
        if i and char.isupper():
            if not name[i - 1].isupper() or name[i + 1:i + 2].islower():
                out += "_"
        out += char.lower()
    return out


def squeeze(name):
    """A name with no letter more than twice in a row."""
    out = ""
    for char in name:
        if out[-2:] != char * 2:
            out += char
    return out
