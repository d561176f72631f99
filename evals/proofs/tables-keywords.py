from keywords import NAMES, keyword_number

assert [keyword_number(name) for name in NAMES] == list(range(len(NAMES))), "disproved"
assert keyword_number("other") is None
