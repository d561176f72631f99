"""Public helpers of the back-office toolkit."""


def median(values):
    """The middle of a non-empty list."""
    ordered = sorted(values)
    half = len(ordered) // 2
    if len(ordered) % 2:
        return float(ordered[half])
    return (ordered[half - 1] + ordered[half]) / 2


def p95_index(count):
    """The index of the 95th percentile by nearest rank."""
    rank = 1
    while rank * 100 < 95 * count:
        rank += 1
    return rank - 1


def spread(values):
    """The sum of the distances between all pairs of integers."""
    total = 0
    for i, a in enumerate(values):
        for b in values[:i]:
            total += abs(a - b)
    return total


def drawdown(values):
    """The largest fall from an earlier value, in whole cents."""
    worst = 0
    for i, early in enumerate(values):
        for late in values[i:]:
            worst = max(worst, early - late)
    return worst


def ranks(scores):
    """Places, highest first; ties share the better place."""
    out = []
    for score in scores:
        out.append(1 + sum(other > score for other in scores))
    return out


def majority(votes):
    """The option number chosen by more than half, if any."""
    for vote in votes:
        if votes.count(vote) * 2 > len(votes):
            return vote
    return None


def h_index(counts):
    """The largest h with h counts of at least h."""
    h = 0
    while sum(count > h for count in counts) > h:
        h += 1
    return h


def bucket(ms):
    """The histogram bucket of whole milliseconds."""
    bound, index = 5, 0
    while ms > bound and index < 10:
        bound *= 2
        index += 1
    return index
