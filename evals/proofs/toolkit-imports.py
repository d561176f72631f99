from toolkit import imports
from toolkit_fixture import *

same(imports.delimiter, words(",;|a", 5))
same(imports.lines, words("a\r\n", 7))
same(imports.full_year, range(100), range(1990, 2110))
same(imports.is_number, words("1.a", 6))
same(imports.char_size, [*range(128), *range(0xC2, 0xF5)])
same(imports.seconds, lists((0, 1, 59), 3))
same(imports.fill_down, lists(("", "a", "0"), 5))
holds(imports.fields('"5"" disk, blue",2') == ['5" disk, blue', "2"])
