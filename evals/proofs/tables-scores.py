from itertools import product

from marks import counted

# A network that is right for all zeros and ones is right for all numbers.
for values in product((0, 1), repeat=9):
    v = sorted(values)
    assert counted(values) == v[2:7], "disproved"
