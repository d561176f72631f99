import datetime


def month_end(day):
    if day.month == 12:
        following = datetime.date(day.year + 1, 1, 1)
    else:
        following = datetime.date(day.year, day.month + 1, 1)
    return following - datetime.timedelta(days=1)


def instalments(cents, count):
    parts = []
    for _ in range(count):
        parts.append(cents // count)
    for index in range(cents % count):
        parts[index] += 1
    return parts
