"""Setting a result beside the exact one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from ridgecheck.arrays import Array, norm, norms
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.bounds.truth import Truth

# A bound is informative if it is below this share of the answer.
INFORMATIVE_SHARE = 0.01


class Malformed(Exception):
    """A result that has the wrong shape or type for its operation."""


@dataclass(eq=False)
class Quantity:
    """One returned array. It is judged in parts: entry by entry, or by norms along `axis`."""

    name: str
    exact: Array
    bounds: Array  # (grades, *parts)
    axis: int | None = None
    scale: Array | None = None  # multiplies the errors; shaped to broadcast
    chosen_by: str = ""  # if it is a choice, the score in whose terms its errors are

    def compare(self, got: Array) -> "Comparison":
        if self.exact.ndim == 0 and got.size == 1:
            got = got.reshape(())
        if got.shape != self.exact.shape:
            raise Malformed(f"{self.name} has shape {got.shape}, not {self.exact.shape}")
        error, exact = got - self.exact, self.exact
        if self.scale is not None:
            error, exact = error * self.scale, exact * self.scale
        if self.axis is None:
            errors, sizes = np.abs(error), np.empty(exact.size)
            sizes.fill(norm(exact) / max(exact.size, 1) ** 0.5)
        else:
            errors, sizes = norms(error, self.axis), norms(exact, self.axis)
        return Comparison(self, got, errors.ravel(), sizes.ravel(), self.bounds.reshape(4, -1))


class Comparison(NamedTuple):
    quantity: Quantity
    got: Array
    errors: Array  # one per part
    sizes: Array
    bounds: Array  # (grades, parts)

    def ratios(self) -> Array:
        """Error over bound, for each grade and part. An infinite bound excuses anything."""
        errors = np.fmin(self.errors, np.inf)
        judged = (self.bounds < np.inf) & (errors > 0)
        return np.divide(errors, self.bounds, out=np.zeros(self.bounds.shape), where=judged)

    def grade(self) -> Grade:
        within = np.fmin(self.errors, np.inf) <= self.bounds  # NaN is infinitely far off
        return Grade(Grade.WRONG - sum(map(all, within.tolist())))

    def is_informative(self, grade: Grade, share: float) -> bool:
        return any((self.bounds[grade] < share * self.sizes).tolist())


Judge: TypeAlias = Callable[[Sequence[Array]], list[Comparison]]


@dataclass(eq=False)
class Expected:
    """What a call should return. `judge` replaces the plain comparison where several answers
    are right, as with a near tie."""

    quantities: tuple[Quantity, ...]
    condition: float  # of the penalised Gram matrix, for the report
    rounding: Rounding
    solved: Sequence[Truth] = ()
    required: int = 1  # how many of the quantities a result must hold
    judge: Judge | None = None
    translate: Callable[[Sequence[Array]], Sequence[Array]] = tuple  # from the candidate's terms
    proven: bool = True  # False if a stable solver stood in for the oracle
    decides_rank: bool = False  # the solver has to tell which singular values are zero
    kernel_penalties: Sequence[float] = ()  # canonical, where X is a kernel and nothing is `solved`
    unfair: str = ""  # why a correct solver may miss these bounds, though a careful one does not

    def compare(self, values: Sequence[Array]) -> list[Comparison]:
        if not self.required <= len(values) <= len(self.quantities):
            names = ", ".join(quantity.name for quantity in self.quantities)
            raise Malformed(f"it returned {len(values)} value(s), not ({names})")
        return self.compare_canonical(self.translate(values))

    def compare_canonical(self, values: Sequence[Array]) -> list[Comparison]:
        with np.errstate(all="ignore"):
            if self.judge:
                return self.judge(values)
            return [want.compare(got) for want, got in zip(self.quantities, values, strict=False)]

    @property
    def iteration_condition(self) -> float:
        """The condition number that an iteration may meet: uncentred, with ones, or in the dual."""
        conditions = [self.condition]
        for truth in self.solved:
            gram, inverse, design = truth.textbook_gram_size, truth.primal_inverse, truth.design
            if design.free_intercept and self.rounding.iterates_intercept:
                gram += design.total_weight
                inverse = inverse * (1 + norm(design.column_means) ** 2) + 1 / design.total_weight
            conditions += [gram * inverse, gram / truth.lam if truth.lam else 0.0]
        return max(conditions)

    def grade_without_answer(self) -> Grade:
        """The best grade at which a solver may break down here: one with an infinite bound."""
        bounds = self.quantities[0].bounds.reshape(4, -1)
        return Grade(sum(map(all, (bounds < np.inf).tolist())))


def nearest(*readings: list[Comparison]) -> list[Comparison]:
    """Of several readings of an operation's definition, the one that fits best."""
    return min(readings, key=lambda reading: (reading[0].grade(), norm(reading[0].errors)))
