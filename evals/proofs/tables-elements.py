from elements import NAMES, element_number

assert [element_number(name) for name in NAMES] == list(range(len(NAMES))), "disproved"
assert element_number("other") is None
