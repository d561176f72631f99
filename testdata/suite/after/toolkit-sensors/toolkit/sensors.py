"""Public helpers of the back-office toolkit."""


def signed(raw):
    """A 12-bit reading as a signed number."""
    return (raw ^ 0x800) - 0x800


def elapsed(start, end):
    """Ticks between readings of an 8-bit timer."""
    return ~(start + ~end) & 255


def volts(raw):
    """A 12-bit count of tenths as whole volts and tenths."""
    whole = raw * 1639 >> 14
    return whole, raw - (whole << 3) - (whole << 1)


def vote(a, b, c):
    """The middle of three readings."""
    return a ^ b ^ c ^ min(a, b, c) ^ max(a, b, c)


def widen(level):
    """A 5-bit level on the 8-bit scale."""
    return level * 527 + 23 >> 6


def step(old, new):
    """The movement between two quadrature states."""
    return ((old >> 1 ^ new) & 1) - ((new >> 1 ^ old) & 1)


def turn(heading, target):
    """The shortest turn in degrees; a half turn is positive."""
    return 180 - (heading - target + 540) % 360


def debounce(samples):
    """A switch's state, which follows three equal samples."""
    state = history = 0
    for sample in samples:
        history = (history << 1 | sample) & 7
        state = int(history + state > 6 - 5 * state)
    return state
