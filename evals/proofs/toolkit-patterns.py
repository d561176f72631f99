from toolkit import patterns
from toolkit_fixture import *

same(patterns.is_slug, words("a-A\n", 6))
same(patterns.is_octet, words("0123456789 ", 4))
same(patterns.grouped, range(-2000000, 2000000, 997))
same(patterns.unescape, words("a\\\n", 7))
same(patterns.ordinal, range(1, 1300))
same(patterns.is_time, words("0123456789", 4))
same(patterns.strip_comment, words('a"#', 8))
same(patterns.mask, words("12", 8))
