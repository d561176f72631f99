from toolkit import shipping
from toolkit_fixture import *

same(shipping.cartons, range(90), range(1, 13))
same(shipping.postage, range(1, 6000))
same(shipping.oversize, *[range(10, 150, 7)] * 3)
same(shipping.aisle, range(99), range(1, 9))
same(shipping.per_layer, range(10, 130), range(10, 90))
same(shipping.dispatch_day, range(7), range(24))
same(shipping.billable, range(0, 4000, 50), range(0, 20000, 499))
holds(shipping.container_digit("HLXU000000") == 2)
