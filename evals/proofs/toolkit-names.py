from toolkit import names
from toolkit_fixture import *

same(names.initials, words("ab -", 6))
same(names.keypad, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
same(names.sound, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
same(names.listing, lists(("Al", "Bo"), 5))
same(names.one_typo, words("ab", 5), words("ab", 5))
same(names.snake, words("aB1", 7))
same(names.squeeze, words("ab\n", 7))
holds(names.fold("va\u0148ek") == "vanek")
