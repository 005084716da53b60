"""The only step from a candidate's reply to a verdict."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ridgecheck.bounds.canonical import OUT_OF_RANGE
from ridgecheck.bounds.comparison import INFORMATIVE_SHARE, Comparison, Expected, Malformed
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.candidates.solver import Declaration, Failure, Reply, Solver
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.problem import Problem

# A solver that says it did not converge is believed, unless the problem is this easy.
TRIVIAL_CONDITION = 10.0
REORDERINGS = 6

Expect: TypeAlias = Callable[[Problem, Convention, float], Expected]


class Miss(NamedTuple):
    """The part of a result that is furthest outside one grade's bound."""

    comparison: Comparison
    part: int
    grade: Grade
    ratio: float
    proven: bool  # False if a stable solver stood in for the oracle

    @property
    def error(self) -> float:
        return float(self.comparison.errors[self.part])

    @property
    def bound(self) -> float:
        return float(self.comparison.bounds[self.grade, self.part])

    @property
    def size(self) -> float:
        return float(self.comparison.sizes[self.part])


@dataclass(frozen=True, eq=False)
class Judgement:
    problem: Problem
    expected: Expected
    reply: Reply
    required: Grade
    tolerance: float
    grade: Grade  # the best that this result meets
    comparisons: tuple[Comparison, ...] = ()

    @property
    def is_right(self) -> bool:
        return self.grade <= self.required

    @property
    def is_informative(self) -> bool:
        # A loose tolerance cannot pin an answer to 1%, but it can still catch a wrong one.
        share = min(max(INFORMATIVE_SHARE, 100 * self.tolerance), 0.9)
        return bool(self.comparisons) and self.comparisons[0].is_informative(self.required, share)

    def miss(self, grade: Grade) -> Miss:
        misses = []
        with np.errstate(all="ignore"):
            for comparison in self.comparisons:
                ratios = comparison.ratios()[grade]
                part, proven = int(ratios.argmax()), self.expected.proven
                misses.append(Miss(comparison, part, grade, float(ratios[part]), proven))
        # The first quantity explains more than one that merely follows from it.
        return next((miss for miss in misses if miss.ratio > 1), max(misses, key=lambda m: m.ratio))


def expect(problem: Problem, convention: Convention, tolerance: float = 0.0) -> Expected:
    """The exact answer and its bounds. Raises NoVerdict if the problem is undefined.

    `tolerance` is that of an iterative solver, and sets the bounds of the approximate grade.
    """
    try:
        with np.errstate(all="ignore"):  # overflow and 0 * inf both end as infinite bounds
            return problem.operation.exact(problem, convention, Rounding.of(problem, tolerance))
    except (ArithmeticError, np.linalg.LinAlgError):
        raise NoVerdict(OUT_OF_RANGE) from None


def judge(solver: Solver, problem: Problem, after: Problem | None = None) -> Judgement:
    """Raises NoVerdict if the problem is not a fair one for this candidate."""
    expected = prepare(solver, problem)
    return conclude(solver, problem, expected, solver.call(problem, after))


def prepare(solver: Solver, problem: Problem, expect: Expect = expect) -> Expected:
    """The half of judging that comes before the call. `expect` may be a cache."""
    declaration = solver.declaration
    penalties = getattr(problem, problem.operation.penalty) if problem.operation.penalty else 1.0
    may_be_zero = "zero_lam" in declaration.supports[problem.operation] and not np.ndim(penalties)
    if not may_be_zero and not np.all(penalties):  # by underflow
        raise NoVerdict(OUT_OF_RANGE)
    _require_accepted(solver, problem)
    expected = expect(problem, declaration.convention, declaration.tolerance)
    if expected.unfair:
        raise NoVerdict(expected.unfair)
    if problem.operation in declaration.returns_intercept:
        return replace(expected, required=2)
    return expected


def conclude(solver: Solver, problem: Problem, expected: Expected, reply: Reply) -> Judgement:
    """The half that comes after it."""
    first = _graded(solver.declaration, problem, expected, reply)
    answered = first.reply.failure is None or first.reply.failure.kind == "raised"
    if expected.decides_rank and not first.is_right and answered:
        # Rounding decides a rank differently in different orders; a faulty rule is always wrong.
        rng, (n, p) = np.random.default_rng(0), problem.X.shape
        for _ in range(REORDERINGS):
            other = problem.rows(rng.permutation(n)).columns(rng.permutation(p))
            again = _graded(solver.declaration, other, prepare(solver, other), solver.call(other))
            if again.is_right:
                raise NoVerdict("rounding turned the rank")
    return first


def _graded(
    declaration: Declaration, problem: Problem, expected: Expected, reply: Reply
) -> Judgement:
    required = Grade.required_by(declaration.accuracy)
    comparisons: tuple[Comparison, ...] = ()
    if reply.failure is None:
        try:
            comparisons = tuple(expected.compare(reply.values))
        except Malformed as error:
            reply = reply._replace(failure=Failure("malformed", str(error)))
    if reply.failure is None:
        grade = max(comparison.grade() for comparison in comparisons)
    elif reply.failure.kind == "out of memory":
        n, p = problem.X.shape
        raise NoVerdict(f"the candidate cannot fit {n:,} x {p:,} in memory")
    elif reply.failure.kind == "too slow":
        raise NoVerdict("the candidate is too slow at this size; --timeout gives it longer")
    else:
        grade = expected.grade_without_answer() if reply.failure.kind == "raised" else Grade.WRONG
    if grade == Grade.WRONG and declaration.tolerance and _gave_up(reply, expected):
        grade = Grade.APPROXIMATE
        comparisons = tuple(_excused(comparison) for comparison in comparisons)
    return Judgement(problem, expected, reply, required, declaration.tolerance, grade, comparisons)


def _gave_up(reply: Reply, expected: Expected) -> bool:
    """An iterative solver that warns on a harder problem has stopped early, and said so.

    It is not excused for an answer further off than the answer's own size: that is divergence.
    """
    if reply.failure or not reply.warnings or expected.condition <= TRIVIAL_CONDITION:
        return False
    first = expected.compare(reply.values)[0]
    return bool(first.errors.max() <= 2 * first.sizes.max())


def _excused(comparison: Comparison) -> Comparison:
    bounds = comparison.bounds.copy()
    bounds[Grade.APPROXIMATE] = np.inf
    return comparison._replace(bounds=bounds)


def _require_accepted(solver: Solver, problem: Problem) -> None:
    """A validation routine fits subsets of the rows, so those must be acceptable too."""
    accepts = solver.declaration.accepts
    if accepts is None:
        return
    rows = np.arange(len(problem.y))
    subsets = [rows, *(np.delete(rows, fold) for fold in getattr(problem, "folds", ()))]
    for subset in subsets:
        if not accepts(problem.X[subset], problem.y[subset]):
            raise NoVerdict("the candidate does not accept the input")
