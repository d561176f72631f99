"""Compares a toolkit function with its version from before the change."""
import datetime
import itertools
import runpy
from pathlib import Path

DAYS = [datetime.date(1999, 1, 1) + datetime.timedelta(n) for n in range(40000)]
SPANS = list(itertools.combinations(range(6), 2))


def words(alphabet, longest):
    return ["".join(word) for word in lists(alphabet, longest)]


def lists(items, longest):
    return [list(row) for size in range(longest + 1) for row in itertools.product(items, repeat=size)]


def same(function, *domains):
    """Tries every combination of arguments. A difference here is not the labelled defect."""
    name = function.__module__.split(".")[1]
    path = Path(__file__).parent.parent / f"before/toolkit-{name}/toolkit/{name}.py"
    old = runpy.run_path(str(path))[function.__name__]
    for args in itertools.product(*domains):
        assert function(*args) == old(*args), f"{function.__name__} differs at {args}"


def holds(condition):
    assert condition, "disproved"
