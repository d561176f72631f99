from itertools import product

from despike import middle

# A network that is right for all zeros and ones is right for all numbers.
for values in product((0, 1), repeat=11):
    v = sorted(values)
    assert middle(values) == v[5], "disproved"
