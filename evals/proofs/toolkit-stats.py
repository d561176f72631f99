from toolkit import stats
from toolkit_fixture import *

same(stats.median, lists(range(4), 5)[1:])
same(stats.p95_index, range(1, 900))
same(stats.spread, lists(range(4), 5))
same(stats.drawdown, lists(range(4), 6))
same(stats.ranks, lists(range(4), 5))
same(stats.majority, lists(range(3), 7))
same(stats.h_index, lists(range(5), 5))
same(stats.bucket, range(9000))
