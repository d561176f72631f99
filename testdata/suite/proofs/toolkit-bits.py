from toolkit import bits
from toolkit_fixture import *

same(bits.parity, range(256))
same(bits.mirror, range(256))
same(bits.blend, range(256), range(256))
same(bits.to_bcd, range(100))
same(bits.from_gray, range(4096))
same(bits.count, range(65536))
same(bits.is_netmask, range(256))
same(bits.varint_size, range(-20000, 20000))
