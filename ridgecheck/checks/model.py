"""What a check is, and what it can find."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from inspect import getdoc
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.canonical import OUT_OF_RANGE, Canonical, canonical_forms
from ridgecheck.bounds.comparison import INFORMATIVE_SHARE
from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.solver import Declaration, Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import Judgement, Miss, attempt
from ridgecheck.problems.problem import Problem

NO_ANSWER = "the candidate gave no answer"


class Violation(NamedTuple):
    kind: str  # violations of one kind may share a cause
    message: str
    ratio: float = np.inf  # error over bound
    miss: Miss | None = None
    grade: Grade = Grade.WRONG  # better than that if the result only falls short of its claim
    trace: str = ""
    warnings: tuple[str, ...] = ()
    shape: tuple[int, ...] | None = None  # that a malformed result should have had
    calls: tuple[Problem, ...] = ()  # the calls that show it, if the problem alone does not


# A violation, or a pass: True if it was informative, False if the bound was too loose to tell.
Outcome: TypeAlias = Violation | bool


class Answer(NamedTuple):
    """What the candidate returned, for an identity to use."""

    values: tuple[Array, ...]
    errors: tuple[float, ...]  # the most that a right solver's values can be off, in norm

    @property
    def value(self) -> Array:
        return self.values[0]

    @property
    def error(self) -> float:
        return self.errors[0]


class Trial:
    """A problem and a candidate. Every call that an identity makes is also judged by itself."""

    def __init__(self, solver: Solver, problem: Problem) -> None:
        self.solver, self.problem = solver, problem
        self.convention = solver.declaration.convention
        self.attempts: list[Judgement] = []
        self.rng = np.random.default_rng(0)  # so that a check is a function of its problem

    def run(self, check: "Check") -> Outcome:
        try:
            with np.errstate(all="ignore"):
                return check.run(self)
        except OverflowError:
            raise NoVerdict(OUT_OF_RANGE) from None

    def attempt(self, problem: Problem) -> Judgement:
        self.attempts.append(attempt(self.solver, problem))
        return self.attempts[-1]

    def ask(self, problem: Problem | None = None, **changes: Any) -> Answer:
        """The candidate's answer to a problem, by default this one, with any changes."""
        made = self.attempt((problem or self.problem).but(**changes))
        if not made.comparisons or not all(np.isfinite(c.got).all() for c in made.comparisons):
            raise NoVerdict(NO_ANSWER)
        errors = []
        for comparison in made.comparisons:
            # The stable bound covers the rounding in whatever the identity does with the data.
            bound = norm(comparison.bounds[made.required] + comparison.bounds[Grade.STABLE])
            scale = comparison.quantity.scale
            errors.append(bound if scale is None else bound / float(scale.min()))
        values = made.reply.values
        return Answer(tuple(c.got for c in made.comparisons) + values[len(errors) :], tuple(errors))

    @property
    def form(self) -> Canonical:
        return canonical_forms(self.problem, self.convention, self.problem.lam)[0]

    def at(self, lam: float, **changes: Any) -> Problem:
        """A changed problem whose penalty, in the candidate's convention, is the canonical lam."""
        problem = self.convention.restate(self.problem.but(lam=lam, **changes))
        if (
            not abs(canonical_forms(problem, self.convention, problem.lam)[0].lam / lam - 1)
            < 2**-48
        ):
            raise NoVerdict("the declared penalty is not a power of lam")
        return problem


def equal(
    left: Array | float, right: Array | float, tolerance: float, size: float = 0.0
) -> Outcome:
    """Two sides of an identity agree within a tolerance derived from the results' bounds."""
    left, right = np.asarray(left), np.asarray(right)
    return _within(norm(left - right), tolerance, size or max(norm(left), norm(right)), "differ by")


def at_most(left: float, right: float, tolerance: float) -> Outcome:
    return _within(left - right, tolerance, max(abs(left), abs(right)), "are out of order by")


def _within(gap: float, tolerance: float, size: float, verb: str) -> Outcome:
    if not tolerance < np.inf:
        raise NoVerdict("the bound is infinite")
    if gap > tolerance:
        message = f"the two sides {verb} {gap:.3g}, where rounding allows {tolerance:.3g}"
        return Violation("value", message, gap / tolerance if tolerance else np.inf)
    return bool(tolerance <= INFORMATIVE_SHARE * size)


def all_of(*outcomes: Outcome) -> Outcome:
    violations = [outcome for outcome in outcomes if isinstance(outcome, Violation)]
    return violations[0] if violations else any(outcomes)


class Need(NamedTuple):
    """A condition on the candidate, and the reason given when a check is skipped for it."""

    holds: Callable[[Declaration, str], bool]
    reason: str


def has(*operations: str) -> Need:
    return Need(
        lambda declaration, _: all(name in declaration.supports for name in operations),
        f"needs {' and '.join(operations)} too",
    )


def supports(capability: str) -> Need:
    return Need(
        lambda declaration, operation: capability in declaration.supports[operation],
        f"needs {capability} in supports",
    )


RAW_COLUMNS = Need(
    lambda declaration, _: not declaration.convention.standardize,
    "does not hold for standardised columns",
)
LINEAR_PENALTY = Need(
    lambda declaration, _: not callable(declaration.convention.penalty),
    "the declared penalty may depend on the data",
)


@dataclass(frozen=True)
class Check:
    """A check of every call takes an Judgement; any other takes a Trial of its own."""

    operation: str
    run: Callable[[Any], Outcome]
    of_every_call: bool = False
    needs: tuple[Need, ...] = ()
    uses: tuple[str, ...] = ()  # the other operations that it calls

    @property
    def claim(self) -> str:
        return self.run.__name__

    @property
    def name(self) -> str:
        return f"{self.operation}.{self.claim}"

    @property
    def law(self) -> str:
        return " ".join((getdoc(self.run) or "").split("\n\n")[0].split())

    def obstacle(self, declaration: Declaration) -> str | None:
        """Why the check does not apply to a candidate."""
        for need in (has(*self.uses), *self.needs):
            if not need.holds(declaration, self.operation):
                return need.reason
        return None

    def judge(self, solver: Solver, problem: Problem) -> Outcome:
        if self.of_every_call:
            return self.run(attempt(solver, problem))
        return Trial(solver, problem).run(self)


CATALOGUE: dict[str, Check] = {}
Run = TypeVar("Run", bound=Callable[[Any], Outcome])


def check(
    operations: str | Iterable[str], *needs: Need, uses: str = "", of_every_call: bool = False
) -> Callable[[Run], Run]:
    """Add a function to the catalogue. Its name is the claim, and its docstring the law."""

    def register(run: Run) -> Run:
        for operation in [operations] if isinstance(operations, str) else operations:
            entry = Check(operation, run, of_every_call, needs, tuple(uses.split()))
            CATALOGUE[entry.name] = entry
        return run

    return register
