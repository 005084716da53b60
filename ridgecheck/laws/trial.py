"""Putting one problem, and variations of it, to a candidate."""

from typing import Any, NamedTuple

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.canonical import OUT_OF_RANGE, Canonical, canonical_forms
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.rounding import FLOAT64, Arithmetic, Rounding
from ridgecheck.candidates.solver import Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import Judgement, judge
from ridgecheck.laws.law import NO_ANSWER, Law, Outcome
from ridgecheck.problems.problem import Problem

# Turning a penalty into the candidate's convention and back takes a few operations.
RESTATING_ERROR = 32 * FLOAT64.unit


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
        self.judgements: list[Judgement] = []
        self.rng = np.random.default_rng(0)  # so that a law is a function of its problem
        self.rounding = Rounding.of(problem, Arithmetic()).orthogonal  # of the identity's own sums

    def run(self, law: Law) -> Outcome:
        if law.of_every_call:
            return law.run(self.judge(self.problem))
        try:
            with np.errstate(all="ignore"):
                return law.run(self)
        except OverflowError:
            raise NoVerdict(OUT_OF_RANGE) from None

    def judge(self, problem: Problem) -> Judgement:
        self.judgements.append(judge(self.solver, problem))
        return self.judgements[-1]

    def ask(self, problem: Problem | None = None, **changes: Any) -> Answer:
        """The candidate's answer to a problem, by default this one, with any changes."""
        made = self.judge((problem or self.problem).but(**changes))
        if not (made.comparisons and made.is_finite):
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
        reached = canonical_forms(problem, self.convention, problem.lam)[0].lam
        if not abs(reached / lam - 1) < RESTATING_ERROR:
            raise NoVerdict("the declared penalty is not a power of lam")
        return problem
