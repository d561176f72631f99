from toolkit import rota
from toolkit_fixture import *

same(rota.weekdays, range(7), range(60))
same(rota.last_friday, range(2000, 2101), range(1, 13))
same(rota.night_hours, range(24), range(60))
same(rota.long_year, range(1900, 2500))
same(rota.clock, range(24))
same(rota.crew, range(60))
same(rota.paid_minutes, range(900))
same(rota.longest_run, range(5000))
