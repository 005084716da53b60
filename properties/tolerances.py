"""Comparisons between floating-point results and exact values.

Most tolerances are the harness's own error bounds, which `Case.bound` gives. The others are built
from ROUNDING, by an argument that is stated where they are used.
"""

import numpy as np

from properties.rational import exact, rounded, size

# The backward error that the stable grade allows: 256 units of roundoff. It also covers the
# relative error of any sum or product of the few dozen terms that these small problems have.
ROUNDING = 256 * 2.0**-53


def mpmath_noise(X, y):
    """mpmath reaches lam = 0 through a tiny lam, which spends 90 of its 150 digits, and uneven
    weights may spend 20 more. This shows only where b, and so its bound, is exactly zero."""
    return 1e-40 * size(y) / (size(X) or 1)


def assert_within(got, wanted, bound):
    """In norm if the bound is one number, and entry by entry if it is an array."""
    assert np.shape(got) == np.shape(wanted)
    difference = exact(got) - exact(wanted)
    error = np.abs(rounded(difference)) if np.ndim(bound) else size(difference)
    assert np.all(error <= bound), f"{got} is {error} from {rounded(exact(wanted))}, past {bound}"


def assert_rounds_to(got, wanted):
    """For small fixed examples, whose data are of order one and whose conditioning is mild."""
    assert_within(got, wanted, ROUNDING * max(1.0, size(wanted)))


def squared(value, bound):
    """How far the square of a number moves when the number moves by the bound."""
    return bound * (2 * abs(value) + bound)
