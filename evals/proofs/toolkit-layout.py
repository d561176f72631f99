from toolkit import layout
from toolkit_fixture import *

same(layout.centre, range(30), range(30))
same(layout.columns, range(60), range(1, 9), range(5))
same(layout.expand, range(4096))
same(layout.stride, range(200), (1, 4, 8, 16, 24, 32))
same(layout.reflect, range(-40, 40), range(2, 9))
same(layout.paeth, *[range(24)] * 3)
same(layout.rotate, range(8), range(8), range(-4, 9))
same(layout.scroll, range(15), range(15), range(1, 8))
