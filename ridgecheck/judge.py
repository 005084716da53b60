"""The only step from a candidate's reply to a verdict."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from ridgecheck.arrays import all_finite
from ridgecheck.bounds.canonical import OUT_OF_RANGE
from ridgecheck.bounds.comparison import INFORMATIVE_SHARE, Comparison, Expected, Malformed
from ridgecheck.bounds.digits import Digits, shortage, weakest
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import Arithmetic, Rounding
from ridgecheck.candidates.solver import FATAL, RETURNED_NONE, Declaration, Failure, Reply, Solver
from ridgecheck.cliffs import find_cliff
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.fallbacks import falls_back
from ridgecheck.problems.problem import Problem
from ridgecheck.refusals import DECLINES, declined

# A solver that says it did not converge is believed, unless the problem is this easy.
TRIVIAL_CONDITION = 10.0
# A step of 1/trace, or of one coordinate at a time, needs more steps for each further unknown. So
# beyond this many, the digits that it owes on such a problem fall in proportion.
TRIVIAL_COLUMNS = 32
# An iterative solver that raises without saying why is believed from this condition number on.
HARD_CONDITION = 1e3
# A tolerance cannot pin an answer to 1%, but it must tell it from zeros.
LOOSE_SHARE = 0.5
REORDERINGS = 6
NOT_CONVERGED = re.compile(
    r"converg|max(imum)?[ _]?(number of )?it(er|n|\b)|iter(ation)?[ _]lim"
    r"|(after|in|within|of) \S+ (iterations|steps|sweeps|epochs)"
    r"|tol(erance)?\b.{0,30}(not|never) (met|reached)"
    r"|(not|never) (meet|reach).{0,30}tol|stopped early|gave up|ran out of (iterations|steps)",
    re.IGNORECASE,
)
ABOUT_THE_FUTURE = re.compile(r"\w*(Deprecat|Future)\w*:")
# No problem is so hard that these are how a correct solver says so.
PROGRAMMING_ERRORS = re.compile(
    r"(Index|Key|Name|UnboundLocal|Type|Attribute|Import|ModuleNotFound|Recursion)Error:"
)
# But a search for the best score ends in these when every score is NaN.
NOTHING_CHOSEN = re.compile(r"NoneType|^UnboundLocalError")
DECLINED = "the candidate does not accept the input"
NO_MEMORY = "the candidate cannot fit {:,} x {:,} in memory"
TOO_SLOW = "the candidate is too slow at this size; --timeout gives it longer"
CLIFF = "its accuracy collapses at once"
GAVE_UP = "it said that it did not converge"
RAISED = "it raised, or returned None, where its kind of method breaks down"
BROKE_DOWN = "it returned NaN or infinity where its kind of method breaks down"

Expect: TypeAlias = Callable[[Problem, Convention, Arithmetic], Expected]
_PLAIN_FLOAT64 = Arithmetic()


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

    def worst_entry(self) -> tuple[list[int], float, float]:
        """For a result too long to print: the index, the value returned and the exact value."""
        got, exact = self.comparison.got, self.comparison.quantity.exact
        index = np.unravel_index(np.fmin(np.abs(got - exact), np.inf).argmax(), exact.shape)
        return list(map(int, index)), float(got[index]), float(exact[index])


@dataclass(eq=False)
class Judgement:
    problem: Problem
    expected: Expected
    reply: Reply
    required: Grade
    grade: Grade  # the best that this result meets
    comparisons: tuple[Comparison, ...] = ()
    excuse: str = ""  # why it passes without a usable answer
    charge: str = ""  # why it is wrong although it is within the bound

    @property
    def is_iterative(self) -> bool:
        return self.required == Grade.APPROXIMATE

    @property
    def digits(self) -> Digits | None:
        """Of the first result, in whichever units it has fewer."""
        found = self.comparisons and weakest(
            self.comparisons[0], self.problem.X, self.expected.rounding
        )
        return found[1] if found else None

    @property
    def is_finite(self) -> bool:
        return all(all_finite(each.got) for each in self.comparisons)

    @property
    def is_right(self) -> bool:
        return self.grade <= self.required

    @property
    def is_informative(self) -> bool:
        return self.tells(self.required)

    def tells(self, grade: Grade) -> bool:
        """Whether the bound of a grade is tight enough that meeting it says something."""
        share = LOOSE_SHARE if self.is_iterative else INFORMATIVE_SHARE
        return bool(self.comparisons) and self.comparisons[0].is_informative(grade, share)

    def miss(self, grade: Grade) -> Miss:
        misses = []
        with np.errstate(all="ignore"):
            for comparison in self.comparisons:
                ratios = comparison.ratios()[grade]
                part, proven = int(ratios.argmax()), self.expected.proven
                misses.append(Miss(comparison, part, grade, float(ratios[part]), proven))
        # The first quantity explains more than one that merely follows from it.
        return next((miss for miss in misses if miss.ratio > 1), max(misses, key=lambda m: m.ratio))


def expect(
    problem: Problem, convention: Convention, arithmetic: Arithmetic = _PLAIN_FLOAT64
) -> Expected:
    """The exact answer and its bounds. Raises NoVerdict if the problem is undefined."""
    try:
        with np.errstate(all="ignore"):  # overflow and 0 * inf both end as infinite bounds
            return problem.operation.exact(problem, convention, Rounding.of(problem, arithmetic))
    except (ArithmeticError, np.linalg.LinAlgError):
        raise NoVerdict(OUT_OF_RANGE) from None


def judge(solver: Solver, problem: Problem, after: Problem | None = None) -> Judgement:
    """Raises NoVerdict if the problem is not a fair one for this candidate."""
    expected = prepare(solver, problem)
    return conclude(solver, problem, expected, solver.call(problem, after))


def prepare(solver: Solver, problem: Problem, expect: Expect = expect) -> Expected:
    """The half of judging that comes before the call. `expect` may be a cache."""
    declaration = solver.declaration
    require_sendable(solver, problem)
    expected = expect(problem, declaration.convention, declaration.arithmetic)
    if expected.unfair:
        raise NoVerdict(expected.unfair)
    if problem.operation in declaration.returns_intercept:
        return replace(expected, required=len(expected.quantities))
    return expected


def require_sendable(solver: Solver, problem: Problem) -> None:
    declaration = solver.declaration
    penalties = getattr(problem, problem.operation.penalty) if problem.operation.penalty else 1.0
    supports = declaration.supports[problem.operation]
    has_zero = 0 in penalties if isinstance(penalties, np.ndarray) else not penalties
    if has_zero and not ("zero_lam" in supports & problem.features or problem.operation.is_choice):
        raise NoVerdict(OUT_OF_RANGE)  # by underflow
    if has_zero and declaration.reading and declaration.reading.never_meets_zero:
        raise NoVerdict("it has its own penalties, and none of them is zero")
    if "per_feature_lam" in supports and "per_target_lam" in problem.features - supports:
        raise NoVerdict("with as many targets as columns, a vector of penalties is ambiguous")
    _require_accepted(solver, problem)


class _Fatal(Exception):
    """A further call hung or crashed, which outweighs whatever was being looked into."""

    def __init__(self, made: Judgement) -> None:
        self.made = made


def conclude(solver: Solver, problem: Problem, expected: Expected, reply: Reply) -> Judgement:
    """The half that comes after it. It may make further calls."""
    first = graded(solver.declaration, problem, expected, reply)
    if first.grade > Grade.STABLE and (kind := declined(solver, problem, reply)):
        raise NoVerdict(DECLINES + kind)
    if not first.is_right:
        _require_a_score(solver, first)
    try:
        if not first.is_right:
            _require_clear_rank(solver, first)
        elif first.grade > Grade.STABLE and first.comparisons:
            return _earned(solver, first)
    except _Fatal as fatal:
        return fatal.made
    return first


def _require_a_score(solver: Solver, made: Judgement) -> None:
    """Code that also computes a score need not answer where that is undefined. A wrong number is
    still wrong there."""
    reading, problem, failure = solver.declaration.reading, made.problem, made.reply.failure
    is_mistake = failure and (
        failure.kind in FATAL or _is_mistake(failure, may_choose_nothing=True)
    )
    if not reading or is_mistake or (made.is_finite and not failure):
        return
    if reading.chooses and np.count_nonzero(problem.weights) < 2:
        raise NoVerdict("it gave no answer on one row, which leaves nothing to choose a penalty by")
    y = problem.y[: len(getattr(problem, "X_new", problem.X))]  # as the new rows are given
    if reading.scores_new_rows and failure and (y == y[0]).all(axis=0).any():
        raise NoVerdict("it raised where test responses without spread leave a score undefined")


def _is_mistake(failure: Failure, may_choose_nothing: bool) -> bool:
    chose_nothing = may_choose_nothing and NOTHING_CHOSEN.search(failure.message)
    return bool(PROGRAMMING_ERRORS.match(failure.origin) and not chose_nothing)


def _look(solver: Solver, problem: Problem) -> Judgement:
    made = graded(solver.declaration, problem, prepare(solver, problem), solver.call(problem))
    if made.reply.failure and made.reply.failure.kind in FATAL:
        raise _Fatal(made)
    return made


def _require_clear_rank(solver: Solver, made: Judgement) -> None:
    """Rounding decides a rank differently in different orders; a faulty rule is always wrong."""
    failure, problem = made.reply.failure, made.problem
    if made.expected.decides_rank and (failure is None or failure.kind == "raised"):
        rng, (n, p) = np.random.default_rng(0), problem.X.shape
        for _ in range(REORDERINGS):
            if _look(solver, problem.rows(rng.permutation(n)).columns(rng.permutation(p))).is_right:
                raise NoVerdict("rounding turned the rank")


def _earned(solver: Solver, made: Judgement) -> Judgement:
    """A loss is put down to rounding only if the solver degrades as rounding does. An iteration
    stops abruptly by its nature, and is held to its promise instead."""
    look = partial(_look, solver)
    if made.is_iterative and made.excuse != BROKE_DOWN:
        return made
    if where := find_cliff(solver, made, look):
        charge = f"{CLIFF} as {where}, where rounding would lose digits gradually"
    elif falls_back(made, look):
        charge = f"{CLIFF} to one wrong answer, where rounding would give noise, or an exception"
    else:
        return made
    miss = made.miss(Grade.STABLE)
    # A mended solver is far more accurate than this, and a snippet should then pass.
    allowed = max(miss.error / 100, miss.bound) if miss.error < np.inf else 1e300
    return _charged(made, miss.comparison, allowed, charge)


def _charged(
    made: Judgement, comparison: Comparison, allowed: float | np.ndarray, charge: str
) -> Judgement:
    """The judgement with one comparison held to a tighter bound, which it misses."""
    tighter = comparison._replace(bounds=np.minimum(comparison.bounds, allowed))
    name = comparison.quantity.name
    comparisons = tuple(
        tighter if each.quantity.name == name else each for each in made.comparisons
    )
    return replace(made, grade=Grade.WRONG, comparisons=comparisons, excuse="", charge=charge)


def graded(
    declaration: Declaration, problem: Problem, expected: Expected, reply: Reply
) -> Judgement:
    comparisons: tuple[Comparison, ...] = ()
    if reply.failure is None:
        try:
            comparisons = tuple(expected.compare(reply.values))
        except Malformed as error:
            reply = reply._replace(failure=Failure("malformed", str(error)))
    required = Grade.required_by(declaration.accuracy)
    made = Judgement(problem, expected, reply, required, Grade.WRONG, comparisons)
    if reply.failure:
        return _without_answer(declaration, made, reply.failure)
    made.grade = max(comparison.grade() for comparison in comparisons)
    if made.grade == Grade.STABLE and declaration.digits is None:
        return made
    demanding = declaration.digits is not None
    if made.is_iterative and (demanding or not made.is_right) and _gave_up(made):
        excused = tuple(map(_excused, comparisons))
        return replace(made, grade=Grade.APPROXIMATE, comparisons=excused, excuse=GAVE_UP)
    if made.is_right and not made.is_finite:
        made = replace(made, excuse=BROKE_DOWN)
    return _with_digits(made, declaration.digits or 0) if demanding and made.is_right else made


def _without_answer(declaration: Declaration, made: Judgement, failure: Failure) -> Judgement:
    """Raising, or returning None, is not a silent wrong answer, so it is excused where the method
    may break down."""
    if failure.kind == "out of memory":
        raise NoVerdict(NO_MEMORY.format(*made.problem.X.shape))
    if failure.kind == "too slow":
        raise NoVerdict(TOO_SLOW)
    scores = bool(declaration.reading and declaration.reading.chooses)
    is_mistake = _is_mistake(failure, scores or made.problem.operation.is_choice)
    gave_none = failure.message.endswith(RETURNED_NONE) and not made.is_iterative
    if is_mistake or not (failure.kind == "raised" or gave_none):
        return made
    if not made.is_iterative:
        made = replace(made, grade=made.expected.grade_without_answer())
        if scores and not made.is_right and len(made.problem.y) > 1:
            made.grade = _grade_without_a_score(declaration, made.problem)
        return replace(made, excuse=RAISED) if made.is_right else made
    said_so = bool(NOT_CONVERGED.search(failure.message))
    if not _is_trivial(made) if said_so else made.expected.iteration_condition > HARD_CONDITION:
        return replace(made, grade=Grade.APPROXIMATE, excuse=GAVE_UP if said_so else RAISED)
    return made


def _grade_without_a_score(declaration: Declaration, problem: Problem) -> Grade:
    """Code that scores a penalty before it fits may break down wherever leave-one-out may."""
    from ridgecheck.operations.loo import LOO  # whose laws are built on this module

    with suppress(NoVerdict):
        lam = float(np.min(getattr(problem, str(problem.operation.penalty))))
        terms = declaration.convention, declaration.arithmetic
        return expect(problem.recast(LOO, lam=lam), *terms).grade_without_answer()
    return Grade.WRONG


def _is_trivial(made: Judgement) -> bool:
    columns = made.problem.X.shape[1]
    return made.expected.iteration_condition <= TRIVIAL_CONDITION and columns <= TRIVIAL_COLUMNS


def _gave_up(made: Judgement) -> bool:
    """It has stopped early on a harder problem, and said so.

    It is not excused for an answer larger than any ridge fit to such data: that is divergence.
    But where the system is singular to working precision, a recurrence may divide by zero.
    """
    said = (text for text in made.reply.warnings if not ABOUT_THE_FUTURE.match(text))
    if not any(map(NOT_CONVERGED.search, said)) or _is_trivial(made):
        return False
    first, rounding = made.comparisons[0], made.expected.rounding
    if not made.is_finite:
        return made.expected.iteration_condition * rounding.precision.unit >= 1
    if made.expected.iteration_condition <= TRIVIAL_CONDITION:
        share = rounding.unfinished ** (TRIVIAL_COLUMNS / 2 / made.problem.X.shape[1])
        size = sum(each.sizes.max() for each in made.comparisons)  # an intercept's error spreads
        return bool(first.errors.max() <= max(share * size, first.bounds[-1].max()))
    limits = [2 * first.sizes.max(), first.bounds[-1].max()]
    if first.quantity.name == "coef":
        limits += [
            truth.raw_response / truth.lam**0.5 for truth in made.expected.solved if truth.lam
        ]
    return bool(first.errors.max() <= max(limits))


def _excused(comparison: Comparison) -> Comparison:
    bounds = comparison.bounds.copy()
    bounds[Grade.APPROXIMATE] = np.inf
    return comparison._replace(bounds=bounds)


def _with_digits(made: Judgement, demanded: float) -> Judgement:
    if not (found := weakest(made.comparisons[0], made.problem.X, made.expected.rounding)):
        return made
    view, digits = found
    if not (owed := shortage(digits, demanded)):
        return made
    lack = (
        f"{digits.right:.1f} right digits, not the {owed:g} demanded"
        if owed > 1
        else "no right digit"
    )
    charge = f"{view.quantity.name} has {lack}, where the data allow {digits.allowed:.0f}"
    return _charged(made, view, 10.0**-owed * view.sizes, charge)


def _require_accepted(solver: Solver, problem: Problem) -> None:
    """A validation routine fits subsets of the rows, so those must be acceptable too."""
    accepts = solver.declaration.accepts
    if accepts is None:
        return
    rows = np.arange(len(problem.y))
    subsets = [rows, *(np.delete(rows, fold) for fold in getattr(problem, "folds", ()))]
    for subset in subsets:
        if not accepts(problem.X[subset], problem.y[subset]):
            raise NoVerdict(DECLINED)
