"""Public helpers of the back-office toolkit."""


def split(cents, parts):
    """Even shares, the larger first."""
    shares = [cents // parts] * parts
    for i in range(cents % parts):
        shares[i] += 1
    return shares


def to_cents(mills):
    """Tenths of a cent as cents, ties to even."""
    cents, rest = divmod(mills, 10)
    if rest > 5 or rest == 5 and cents % 2:
        cents += 1
    return cents


def cash(cents):
    """The nearest five cents, alike for refunds."""
    size = abs(cents)
    rest = size % 5
    size += 5 - rest if rest >= 3 else -rest
    return size if cents >= 0 else -size


def commission(sales):
    """The commission in cents on whole dollars of sales."""
    total = min(sales, 1000) * 2
    if sales > 1000:
        total += (min(sales, 5000) - 1000) * 5
    if sales > 5000:
        total += (sales - 5000) * 8
    return total


def gross_up(net):
    """The least charge that leaves net after fees."""
    gross = net
    while gross - gross * 29 // 1000 - 30 < net:
        gross += 1
    return gross


def free_items(count):
    """Free items: two in each seven, and one for four left over."""
    free = 0
    while count >= 7:
        free += 2
        count -= 7
    if count >= 4:
        free += 1
    return free


def net_of_vat(gross):
    """The price before 20% tax, halves rounded up."""
    net, rest = divmod(gross * 100, 120)
    if rest * 2 >= 120:
        net += 1
    return net


def coins(cents):
    """The fewest coins of 1, 2, 5, 10, 20 and 50 for under a euro."""
    count = 0
    for coin in (50, 20, 10, 5, 2, 1):
        while cents >= coin:
            cents -= coin
            count += 1
    return count
