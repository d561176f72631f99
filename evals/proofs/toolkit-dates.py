from toolkit import dates
from toolkit_fixture import *

same(dates.quarter, range(1, 13))
same(dates.month_days, range(1900, 2401), range(1, 13))
same(dates.week, DAYS)
same(dates.add_workdays, DAYS[:14], range(1, 40))
same(dates.age, DAYS[410:440], DAYS[700:2000:3])
same(dates.dos_fields, range(65536))
same(dates.day_number, DAYS)
holds(dates.easter(2049) == (4, 18))
