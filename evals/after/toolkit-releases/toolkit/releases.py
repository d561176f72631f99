"""Public helpers of the back-office toolkit."""


def trimmed(version):
    """A list of version parts without trailing zeros."""
    return version[:max((i for i, part in enumerate(version, 1) if part), default=0)]


def bump(version, level):
    """The next version at a level."""
    return [(part + (i == level)) * (i <= level) for i, part in enumerate(version)]


def caret(wanted, found):
    """Whether a three-part version satisfies ^wanted."""
    fixed = 1 + (not wanted[0]) + (not any(wanted[:2]))
    return found[:fixed] == wanted[:fixed] and found[fixed:] >= wanted[fixed:]


def wave(host, hosts):
    """The rollout wave of a host from 0: the first, a tenth, a half, the rest."""
    return host and 1 + (10 * host >= hosts) + (2 * host >= hosts)


def targets(ticket):
    """The releases that must carry a ticket's fix."""
    with open(__file__.replace("releases.py", "backports.csv")) as rows:
        table = dict(row.strip().split(",") for row in rows)
    return table.get(str(ticket), "").split()


def tape(day):
    """The Tower of Hanoi backup set for a day from 1."""
    day |= 16
    return chr(64 + (day ^ day - 1).bit_length())


def bisect_steps(commits):
    """The most tests needed to find one of commits >= 1."""
    return (2 * commits - 1).bit_length() - 1


def file_mode(mode):
    """The mode that a file gets in a release archive."""
    return 420 + 73 * (mode >> 6 & 1)
