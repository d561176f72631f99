"""Public helpers of the back-office toolkit."""
import calendar
import datetime


def quarter(month):
    """The fiscal quarter; the year starts in April."""
    if month <= 3:
        return 4
    if month <= 6:
        return 1
    return 2 if month <= 9 else 3


def month_days(year, month):
    """The length of a month."""
    return calendar.monthrange(year, month)[1]


def week(day):
    """The ISO year and week."""
    return tuple(day.isocalendar())[:2]


def easter(year):
    """The month and day of Easter Sunday, for the bank holidays in 30-year loan schedules."""
    a, b, c = year % 19, year // 100, year % 100
    g = (b - (b + 8) // 25 + 1) // 3
    h = (19 * a + b - b // 4 - g + 15) % 30
    k = (32 + 2 * (b % 4) + 2 * (c // 4) - h - c % 4) % 7
    m = (a + 11 * h + 22 * k) // 451
    month, day = divmod(h + k - 7 * m + 114, 31)
    return month, day + 1


def add_workdays(day, count):
    """The date count >= 1 weekdays later."""
    while count:
        day += datetime.timedelta(1)
        if day.weekday() < 5:
            count -= 1
    return day


def age(born, today):
    """Completed years of life."""
    years = today.year - born.year
    if today.month < born.month:
        years -= 1
    elif today.month == born.month and today.day < born.day:
        years -= 1
    return years


def dos_fields(stamp):
    """The year, month and day in a ZIP entry's date."""
    day = stamp % 32
    stamp //= 32
    month = stamp % 16
    stamp //= 16
    return 1980 + stamp, month, day


def day_number(day):
    """Days since 1970 began."""
    total = 0
    for year in range(1970, day.year):
        total += 366 if calendar.isleap(year) else 365
    return total + day.timetuple().tm_yday - 1
