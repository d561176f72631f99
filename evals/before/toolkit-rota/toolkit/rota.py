"""Public helpers of the back-office toolkit."""
import calendar
import datetime


def weekdays(first, length):
    """Weekdays in a run of days; Monday is 0."""
    total = 0
    for offset in range(length):
        if (first + offset) % 7 < 5:
            total += 1
    return total


def last_friday(year, month):
    """The pay day of a month."""
    day = calendar.monthrange(year, month)[1]
    while calendar.weekday(year, month, day) != 4:
        day -= 1
    return day


def night_hours(start, length):
    """Hours of a shift between 22:00 and 06:00."""
    hours = [(start + n) % 24 for n in range(length)]
    return sum(hour >= 22 or hour < 6 for hour in hours)


def long_year(year):
    """Whether a year has 53 ISO weeks."""
    return datetime.date(year, 12, 28).isocalendar()[1] == 53


def clock(hour):
    """An hour from 0 to 23 on the 12-hour clock."""
    if hour == 0:
        return "12am"
    if hour == 12:
        return "12pm"
    return f"{hour}am" if hour < 12 else f"{hour - 12}pm"


def crew(day):
    """The crew on duty in the two-two-three pattern."""
    runs = [("A", 2), ("B", 2), ("A", 3), ("B", 2), ("A", 2), ("B", 3)]
    day %= 14
    for name, length in runs:
        if day < length:
            return name
        day -= length


def paid_minutes(minutes):
    """Time worked less unpaid breaks."""
    if minutes <= 360:
        return minutes
    if minutes <= 390:
        return 360
    if minutes <= 570:
        return minutes - 30
    if minutes <= 585:
        return 540
    return minutes - 45


def longest_run(mask):
    """The most days worked in a row, one bit a day."""
    best = run = 0
    while mask:
        run = run + 1 if mask & 1 else 0
        best = max(best, run)
        mask >>= 1
    return best
