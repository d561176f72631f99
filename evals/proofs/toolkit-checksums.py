from toolkit import checksums
from toolkit_fixture import *

same(checksums.ean, words("0379", 6))
same(checksums.isbn, [f"{n:09}" for n in range(0, 10**9, 99991)])
same(checksums.luhn, words("0123456789", 4))
same(checksums.crc8, lists(range(256), 1) + lists(range(0, 256, 17), 3))
same(checksums.mod97, words("09AZ", 6))
same(checksums.fletcher, lists((0, 1, 200, 255), 6))
same(checksums.routing, [f"{n:09}" for n in range(0, 10**9, 99991)])
holds(checksums.internet([0xC0A8, 0xC0A8, 0x7EAF]) == 0xFFFE)
