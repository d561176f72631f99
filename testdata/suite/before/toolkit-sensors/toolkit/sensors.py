"""Public helpers of the back-office toolkit."""


def signed(raw):
    """A 12-bit reading as a signed number."""
    if raw >= 2048:
        return raw - 4096
    return raw


def elapsed(start, end):
    """Ticks between readings of an 8-bit timer."""
    if end >= start:
        return end - start
    return 256 - start + end


def volts(raw):
    """A 12-bit count of tenths as whole volts and tenths."""
    whole = raw // 10
    return whole, raw % 10


def vote(a, b, c):
    """The middle of three readings."""
    readings = [a, b, c]
    readings.sort()
    return readings[1]


def widen(level):
    """A 5-bit level on the 8-bit scale."""
    return round(level * 255 / 31)


def step(old, new):
    """The movement between two quadrature states."""
    order = [0, 1, 3, 2]
    distance = (order.index(new) - order.index(old)) % 4
    if distance == 1:
        return 1
    if distance == 3:
        return -1
    return 0


def turn(heading, target):
    """The shortest turn in degrees; a half turn is positive."""
    delta = target - heading
    while delta > 180:
        delta -= 360
    while delta <= -180:
        delta += 360
    return delta


def debounce(samples):
    """A switch's state, which follows three equal samples."""
    state = run = 0
    for sample in samples:
        run = run + 1 if sample != state else 0
        if run == 3:
            state, run = sample, 0
    return state
