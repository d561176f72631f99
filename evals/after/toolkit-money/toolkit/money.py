"""Public helpers of the back-office toolkit."""


def split(cents, parts):
    """Even shares, the larger first."""
    return [(cents + i) // parts for i in reversed(range(parts))]


def to_cents(mills):
    """Tenths of a cent as cents, ties to even."""
    return (mills + 4 + (mills // 10 & 1)) // 10


def cash(cents):
    """The nearest five cents, alike for refunds."""
    return cents + 2 - (cents - 3) % 5


def commission(sales):
    """The commission in cents on whole dollars of sales."""
    return max(2 * sales, 5 * sales - 3000, 8 * sales - 18000)


def gross_up(net):
    """The least charge that leaves net after fees."""
    return (net + 29) * 1000 // 971 + 1


def free_items(count):
    """Free items: two in each seven, and one for four left over."""
    return 2 * count // 7


def net_of_vat(gross):
    """The price before 20% tax, halves rounded up."""
    return gross - (gross + 2) // 6


def coins(cents):
    """The fewest coins of 1, 2, 5, 10, 20 and 50 for under a euro."""
    return sum(digit // 5 + (digit % 5 + 1) // 2 for digit in divmod(cents, 10))
