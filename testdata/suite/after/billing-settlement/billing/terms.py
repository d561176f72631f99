import calendar
import datetime


def month_end(day):
    _, last = calendar.monthrange(day.year, day.month)
    return datetime.date(day.year, day.month, last)


def instalments(cents, count):
    share, extra = divmod(cents, count)
    return [share + (index < extra) for index in range(count)]
