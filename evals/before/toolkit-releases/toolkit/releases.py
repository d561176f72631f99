"""Public helpers of the back-office toolkit."""
import math


def trimmed(version):
    """A list of version parts without trailing zeros."""
    parts = list(version)
    while parts and parts[-1] == 0:
        parts.pop()
    return parts


def bump(version, level):
    """The next version at a level."""
    major, minor, patch = version
    if level == 0:
        return [major + 1, 0, 0]
    if level == 1:
        return [major, minor + 1, 0]
    return [major, minor, patch + 1]


def caret(wanted, found):
    """Whether a three-part version satisfies ^wanted."""
    if found < wanted:
        return False
    if wanted[0]:
        return found[0] == wanted[0]
    if wanted[1]:
        return found[:2] == wanted[:2]
    return found == wanted


def wave(host, hosts):
    """The rollout wave of a host from 0: the first, a tenth, a half, the rest."""
    if host == 0:
        return 0
    if host < math.ceil(hosts / 10):
        return 1
    if host < math.ceil(hosts / 2):
        return 2
    return 3


def targets(ticket):
    """The releases that must carry a ticket's fix."""
    found = []
    with open(__file__.replace("releases.py", "backports.csv")) as rows:
        for row in rows:
            number, release = row.strip().split(",")
            if number == str(ticket):
                found.append(release)
    return sorted(found)


def tape(day):
    """The Tower of Hanoi backup set for a day from 1."""
    level = 0
    while day % 2 == 0 and level < 4:
        day //= 2
        level += 1
    return "ABCDE"[level]


def bisect_steps(commits):
    """The most tests needed to find one of commits >= 1."""
    steps = 0
    while commits > 1:
        commits = math.ceil(commits / 2)
        steps += 1
    return steps


def file_mode(mode):
    """The mode that a file gets in a release archive."""
    out = 0o644
    if mode & 0o100:
        out |= 0o111
    return out
