"""Public helpers of the back-office toolkit."""
import datetime


def quarter(month):
    """The fiscal quarter; the year starts in April."""
    return (month + 8) % 12 // 3 + 1


def month_days(year, month):
    """The length of a month."""
    if month == 2:
        return 28 + (year & (15 if year % 25 == 0 else 3) == 0)
    return 30 + ((month + (month >> 3)) & 1)


def week(day):
    """The ISO year and week."""
    pivot = day + datetime.timedelta(3 - day.weekday())
    return pivot.year, (pivot.timetuple().tm_yday + 6) // 7


def easter(year):
    """The month and day of Easter Sunday, for the bank holidays in 30-year loan schedules."""
    century, rest = divmod(year, 100)
    golden = year % 19
    moon = (19 * golden + century - century // 4 - (8 * century + 13) // 25 + 15) % 30
    gap = (4 + 2 * (century % 4 + rest // 4) - moon - rest % 4) % 7
    march = 22 + moon + gap - (7 if gap == 6 and moon >= 28 + (golden < 18) else 0)
    return (3, march) if march <= 31 else (4, march - 31)


def add_workdays(day, count):
    """The date count >= 1 weekdays later."""
    start = min(day.weekday(), 4)
    weeks, rest = divmod(start + count, 5)
    return day + datetime.timedelta(7 * weeks + rest - day.weekday())


def age(born, today):
    """Completed years of life."""
    def stamp(day):
        return day.year << 9 | day.month << 5 | day.day
    return stamp(today) - stamp(born) >> 9


def dos_fields(stamp):
    """The year, month and day in a ZIP entry's date."""
    months = (stamp >> 5) + 31680
    return months >> 4, months & 15, stamp & 31


def day_number(day):
    """Days since 1970 began."""
    year = day.year - (day.month < 3)
    era, rest = divmod(year, 400)
    within = (153 * ((day.month + 9) % 12) + 2) // 5 + day.day
    return era * 146097 + rest * 1461 // 4 - rest // 100 + within - 719469
