"""Public helpers of the back-office toolkit."""
import bisect


def overlap(a, b):
    """The length shared by two half-open spans."""
    return max(0, min(a[1], b[1]) - max(a[0], b[0]))


def peak(spans):
    """The most rooms in use at once."""
    starts = sorted(start for start, _ in spans)
    ends = sorted(end for _, end in spans)
    return max((i - bisect.bisect(ends, t) for i, t in enumerate(starts, 1)), default=0)


def merge(spans):
    """Spans joined where they touch or overlap."""
    starts = sorted(start for start, _ in spans)
    ends = sorted(end for _, end in spans)
    cuts = [i for i in range(len(spans)) if not i or starts[i] > ends[i - 1]]
    return [(starts[i], ends[j - 1]) for i, j in zip(cuts, cuts[1:] + [len(spans)])]


def slots(start, end, size):
    """How many fixed slots fit wholly in a span."""
    return max(0, end // size + -start // size)


def most_accepted(spans):
    """The most requests that one room can take."""
    kept = []
    for start, end in sorted(spans, reverse=True):
        if not kept or end <= kept[-1]:
            kept.append(start)
    return len(kept)


def overnight_clash(a, b):
    """Whether daily bookings (hour, length) ever coincide; lengths are 1 to 24."""
    days, ahead = divmod(b[0] - a[0], 24)
    return ahead < a[1] or -24 * days - ahead in range(b[1])


def subtract(a, b):
    """What is left of one non-empty span without another."""
    pieces = (a[0], min(a[1], b[0])), (max(a[0], b[1]), a[1])
    return [piece for piece in pieces if piece[0] < piece[1]]


def refund(hours):
    """The percentage refunded for whole hours of notice."""
    return 100 >> 2 - bisect.bisect((2, 7), hours // 24) if hours > 23 else 0
