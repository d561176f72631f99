from toolkit import sensors
from toolkit_fixture import *

same(sensors.signed, range(4096))
same(sensors.elapsed, range(256), range(256))
same(sensors.vote, range(6), range(6), range(6))
same(sensors.widen, range(32))
same(sensors.step, range(4), range(4))
same(sensors.turn, range(360), range(360))
same(sensors.debounce, lists((0, 1), 10))
holds(sensors.volts(3999) == (399, 9))
