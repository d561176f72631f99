"""Public helpers of the back-office toolkit."""


def median(values):
    """The middle of a non-empty list."""
    ordered, half = sorted(values), len(values) >> 1
    return (ordered[half] + ordered[~half]) / 2


def p95_index(count):
    """The index of the 95th percentile by nearest rank."""
    return count + ~(count // 20)


def spread(values):
    """The sum of the distances between all pairs of integers."""
    weights = range(1 - len(values), len(values), 2)
    return sum(w * v for w, v in zip(weights, sorted(values)))


def drawdown(values):
    """The largest fall from an earlier value, in whole cents."""
    worst = fall = 0
    for a, b in zip(values, values[1:]):
        fall = max(fall + a, b) - b
        worst = max(worst, fall)
    return worst


def ranks(scores):
    """Places, highest first; ties share the better place."""
    places = dict(zip(sorted(scores), range(len(scores), 0, -1)))
    return [places[score] for score in scores]


def majority(votes):
    """The option number chosen by more than half, if any."""
    ordered = sorted(votes)
    pairs = zip(ordered, ordered[len(votes) // 2:])
    return next((a for a, b in pairs if a == b), None)


def h_index(counts):
    """The largest h with h counts of at least h."""
    return max(map(min, enumerate(sorted(counts)[::-1], 1)), default=0)


def bucket(ms):
    """The histogram bucket of whole milliseconds."""
    return min(10, (max(ms - 1, 0) // 5).bit_length())
