from itertools import product

from lanes import in_order

# A network that is right for all zeros and ones is right for all numbers.
for values in product((0, 1), repeat=10):
    v = sorted(values)
    assert in_order(values) == v, "disproved"
