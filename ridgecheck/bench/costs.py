"""Leading-order counts of the arithmetic and the memory that each route needs."""

from typing import NamedTuple

from ridgecheck.bench.machine import spare_bytes
from ridgecheck.bench.shapes import Shape

ROUTES = ("primal", "dual", "augmented_qr", "svd", "fit")
BYTES_PER_NUMBER = 8
# A few seconds of one core for a call, and a few tenths in a quick run.
MOST_OPERATIONS = 1e11
MOST_OPERATIONS_IF_QUICK = 1.2e10


class Cost(NamedTuple):
    operations: float
    bytes: float

    def repeated(self, times: int) -> "Cost":
        return self._replace(operations=times * self.operations)

    def obstacle(self, *, quick: bool) -> str | None:
        """Say why this is too much to benchmark here, if it is."""
        if self.bytes > spare_bytes():
            return f"needs about {self.bytes / 2**30:.1f} GiB"
        if self.operations > (MOST_OPERATIONS_IF_QUICK if quick else MOST_OPERATIONS):
            return f"needs about {self.operations:.0e} operations"
        return None


def cost(route: str, shape: Shape) -> Cost:
    """Return the cost of one fit. `fit` is priced as the cheaper of the two Gram routes."""
    n, p = shape
    short, long = sorted(shape)
    operations, numbers = {
        "primal": _gram_route(p, n),
        "dual": _gram_route(n, p),
        "fit": _gram_route(short, long),
        # Pivoting keeps half of the QR's work in matrix-vector products, so it counts fourfold.
        "augmented_qr": (4 * (2 * n * p**2 + 4 * p**3 / 3), 3 * (n + p) * p),
        "svd": (6 * long * short**2 + 20 * short**3, 3 * n * p + 6 * short**2),
    }[route]
    return Cost(operations, BYTES_PER_NUMBER * (n * p + numbers))


def predicted_ratio(shape: Shape) -> float:
    """Return primal time over dual time, were every operation equally fast."""
    return cost("primal", shape).operations / cost("dual", shape).operations


def _gram_route(order: int, other: int) -> tuple[float, float]:
    """A symmetric product, Cholesky, two triangular solves and one product with a vector."""
    operations = other * order**2 + order**3 / 3 + 2 * order**2 + 2 * order * other
    return operations, 2 * order**2
