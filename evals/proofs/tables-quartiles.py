from itertools import product

from spread import quartiles

# A network that is right for all zeros and ones is right for all numbers.
for values in product((0, 1), repeat=11):
    v = sorted(values)
    assert quartiles(values) == (v[2], v[8]), "disproved"
