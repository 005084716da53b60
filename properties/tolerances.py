"""Comparisons between floating-point results and exact values.

Most tolerances are the harness's own error bounds, which `Case.bound` gives. The others are built
from ROUNDING, by an argument that is stated where they are used.
"""

from contextlib import contextmanager

import numpy as np

from properties.rational import exact, rounded, size
from ridgecheck.bounds.comparison import INFORMATIVE_SHARE
from ridgecheck.bounds.rounding import FLOAT64, ORTHOGONAL_ROUNDOFFS

# The backward error that the stable grade allows. It also covers the relative error of any sum or
# product of the few dozen terms that these small problems have.
ROUNDING = ORTHOGONAL_ROUNDOFFS * FLOAT64.unit
_informative = []


@contextmanager
def some_comparison_informative():
    """A property whose every bound was too loose to notice a 1% error has shown nothing."""
    _informative.clear()
    yield
    assert not _informative or any(_informative), "no example had a bound tight enough to tell"


def assert_within(got, wanted, bound, scale=None):
    """In norm if the bound is one number, and entry by entry if it is an array.

    `scale` is the size of the terms behind a value that should be zero.
    """
    assert np.shape(got) == np.shape(wanted)
    difference = exact(got) - exact(wanted)
    error = np.abs(rounded(difference)) if np.ndim(bound) else size(difference)
    assert np.all(error <= bound), f"{got} is {error} from {rounded(exact(wanted))}, past {bound}"
    _informative.append(
        np.min(bound) < INFORMATIVE_SHARE * size(wanted if scale is None else scale)
    )


def assert_rounds_to(got, wanted):
    """For small fixed examples, whose data are of order one and whose conditioning is mild."""
    assert_within(got, wanted, ROUNDING * max(1.0, size(wanted)))


def squared(value, bound):
    """How far the square of a number moves when the number moves by the bound."""
    return bound * (2 * abs(value) + bound)
