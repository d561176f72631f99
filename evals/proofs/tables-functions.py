from functions import NAMES, function_number

assert [function_number(name) for name in NAMES] == list(range(len(NAMES))), "disproved"
assert function_number("other") is None
