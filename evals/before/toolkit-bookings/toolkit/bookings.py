"""Public helpers of the back-office toolkit."""
import math


def overlap(a, b):
    """The length shared by two half-open spans."""
    if a[1] <= b[0] or b[1] <= a[0]:
        return 0
    points = sorted(a + b)
    return points[2] - points[1]


def peak(spans):
    """The most rooms in use at once."""
    best = 0
    for moment, _ in spans:
        busy = sum(start <= moment < end for start, end in spans)
        best = max(best, busy)
    return best


def merge(spans):
    """Spans joined where they touch or overlap."""
    out = []
    for start, end in sorted(spans):
        if out and start <= out[-1][1]:
            out[-1] = (out[-1][0], max(out[-1][1], end))
        else:
            out.append((start, end))
    return out


def slots(start, end, size):
    """How many fixed slots fit wholly in a span."""
    count = 0
    for moment in range(start, end):
        if moment % size == 0 and moment + size <= end:
            count += 1
    return count


def most_accepted(spans):
    """The most requests that one room can take."""
    count, free = 0, -math.inf
    for start, end in sorted(spans, key=lambda span: span[1]):
        if start >= free:
            count, free = count + 1, end
    return count


def overnight_clash(a, b):
    """Whether daily bookings (hour, length) ever coincide; lengths are 1 to 24."""
    def hours(booking):
        start, length = booking
        return {(start + n) % 24 for n in range(length)}
    return bool(hours(a) & hours(b))


def subtract(a, b):
    """What is left of one non-empty span without another."""
    if b[1] <= a[0] or a[1] <= b[0]:
        return [a]
    out = []
    if a[0] < b[0]:
        out.append((a[0], b[0]))
    if b[1] < a[1]:
        out.append((b[1], a[1]))
    return out


def refund(hours):
    """The percentage refunded for whole hours of notice."""
    if hours >= 168:
        return 100
    if hours >= 48:
        return 50
    if hours >= 24:
        return 25
    return 0
