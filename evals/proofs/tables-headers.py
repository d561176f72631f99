from headers import NAMES, header_number

assert [header_number(name) for name in NAMES] == list(range(len(NAMES))), "disproved"
assert header_number("other") is None
