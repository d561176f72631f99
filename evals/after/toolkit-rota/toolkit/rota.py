"""Public helpers of the back-office toolkit."""
import calendar
import itertools


def weekdays(first, length):
    """Weekdays in a run of days; Monday is 0."""
    end = first + length
    return end // 7 * 5 + min(end % 7, 5) - min(first, 5)


def last_friday(year, month):
    """The pay day of a month."""
    first, length = calendar.monthrange(year, month)
    return length - (first + length + 2) % 7


def night_hours(start, length):
    """Hours of a shift between 22:00 and 06:00."""
    def upto(hour):
        days, rest = divmod(hour + 2, 24)
        return 8 * days + min(rest, 8)
    return upto(start + length) - upto(start)


def long_year(year):
    """Whether a year has 53 ISO weeks."""
    def end(y):
        return (y + y // 4 - y // 100 + y // 400) % 7
    return end(year) == 4 or end(year - 1) == 3


def clock(hour):
    """An hour from 0 to 23 on the 12-hour clock."""
    return f"{12 - -hour % 12}{'ap'[hour // 12]}m"


def crew(day):
    """The crew on duty in the two-two-three pattern."""
    week, weekday = divmod(day, 7)
    return "AB"[(week ^ 0x0C >> weekday) & 1]


def paid_minutes(minutes):
    """Time worked less unpaid breaks."""
    first = min(minutes, max(360, minutes - 30))
    return min(first, max(540, first - 15))


def longest_run(mask):
    """The most days worked in a row, one bit a day."""
    for count in itertools.count():
        if not mask:
            return count
        mask &= mask << 1
