"""From a failure as it was found to the smallest that shows the same thing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.isolated import IsolatedSolver
from ridgecheck.candidates.solver import FATAL, Declaration, Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.explain.clock import Clock
from ridgecheck.explain.confirming import confirm
from ridgecheck.explain.shrinking import TRIES, Exhausted, shrink
from ridgecheck.judge import Judgement, graded, prepare
from ridgecheck.laws.law import Law, Violation
from ridgecheck.laws.trial import Trial
from ridgecheck.problems.examples import plain_examples
from ridgecheck.problems.patterns import patterned
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.sketches import Sketch
from ridgecheck.results import Finding, Shortfall
from ridgecheck.search.known import Knowledge
from ridgecheck.search.own_table import OwnTable
from ridgecheck.search.points import measure
from ridgecheck.search.tally import Loss, Witness

# Each hang or crash costs a new process, so shrinking stops after this many.
MOST_RESTARTS = 8
# In case the first does not repeat.
WITNESSES_TRIED = 3
ALONE_IT_PASSES = (
    "The same input passes when it is run again by itself, so the input is not the cause: the "
    "result depends on earlier calls or on chance."
)


def as_found(law: Law, witnesses: list[Witness], data: OwnTable | None = None) -> Finding:
    problem, violation, task = witnesses[0]
    posing = data.posings[task.number] if data and task and task.group == "data" else None
    return Finding(law.name, law.statement, problem, violation, posing=posing)


@dataclass
class Investigator:
    solver: Solver
    knowledge: Knowledge
    data: OwnTable | None
    clock: Clock = field(default_factory=Clock)

    def __call__(self, law: Law, witnesses: list[Witness]) -> Finding:
        if (
            self.data
            and self.data.is_private
            and witnesses[0].task
            and witnesses[0].task.group == "data"
        ):
            if not (twin := self._twin(law, witnesses[0])):
                return as_found(law, witnesses, self.data)
            return replace(
                self(law, [twin]), note="It fails on your data, and on these made-up numbers too."
            )
        if law.shapes:  # they are tried from the smallest, and other numbers would not be plain
            return as_found(law, sorted(witnesses, key=lambda each: each.problem.X.size))
        witnesses = witnesses[:WITNESSES_TRIED]
        self.clock.start_stage()
        with self.impatient(witnesses[0].violation, witnesses[0].problem):
            if not (witness := self._repeated(law, witnesses)):
                return self._unrepeatable(law, witnesses)
            witness = self._shrunk(law, witness)
        if witness.violation.kind == "value" and isinstance(self.solver, IsolatedSolver):
            self.solver.restart()  # shrinking makes many calls, and a cache may have misled it
            if not self.violation(law, witness.problem):
                return self._unrepeatable(law, [witness, *witnesses])
        return replace(as_found(law, [witness]), note=self._scale_note(law, witness), repeats=True)

    def violation(self, law: Law, problem: Problem, new_only: bool = False) -> Violation | None:
        trial = Trial(self.solver, problem)
        with suppress(NoVerdict):
            if isinstance(outcome := trial.run(law), Violation):
                made = trial.judgements[0] if law.of_every_call else None
                return (
                    outcome
                    if not new_only or self.knowledge.find(law, outcome, made) is None
                    else None
                )
        return None

    def passing(self, law: Law) -> list[Problem]:
        """A few ordinary problems on which it keeps a law."""
        problems = plain_examples(law.operation)
        return [each for each in problems if not self.violation(law, each)]

    def _twin(self, law: Law, witness: Witness) -> Witness | None:
        """The same failure on numbers that are nobody's. Only the shape is taken over."""
        operation, (n, p) = law.operation, witness.problem.X.shape
        shapes = dict.fromkeys([(min(n, 12), min(p, 12 if p < n else 24)), (n, p)])
        for (rows, columns), targets in product(shapes, [None, *witness.problem.y.shape[1:]]):
            sketch = Sketch(operation).but({"rows": rows, "columns": columns, "targets": targets})
            with suppress(NoVerdict):
                problem = sketch.problem(self.solver.declaration.convention)
                violation = self.violation(law, problem, new_only=True)
                if violation and (violation.kind, violation.origin) == (
                    witness.violation.kind,
                    witness.violation.origin,
                ):
                    return Witness(problem, violation)
        return None

    def _repeated(self, law: Law, witnesses: list[Witness]) -> Witness | None:
        for witness in witnesses:
            if again := self.violation(law, witness.problem):
                return (
                    witness
                    if again.kind == witness.violation.kind == "hung"
                    else Witness(witness.problem, again)
                )
        return None

    def _unrepeatable(self, law: Law, witnesses: list[Witness]) -> Finding:
        """A failure that needs earlier calls: show a pair of calls that does it, if there is
        one."""
        state = law.operation.laws["no_state"]
        for problem, found, _ in witnesses:
            self.solver.restart()
            plain = problem.features <= {"sample_weight", "layout"} and found.kind not in FATAL
            if plain and (violation := self.violation(state, problem)):
                return as_found(state, [Witness(problem, violation)])
        return replace(as_found(law, witnesses), note=ALONE_IT_PASSES)

    def _shrunk(self, law: Law, witness: Witness) -> Witness:
        """It may not slip into a failure that is known, or of another kind."""
        original, restarts = witness.violation, 0

        def fails(problem: Problem) -> bool:
            nonlocal witness, restarts
            if restarts >= MOST_RESTARTS:
                raise Exhausted
            self.clock.tick()
            violation = self.violation(law, problem, new_only=True)
            restarts += violation is not None and violation.kind in FATAL
            # Keep a margin, so that the case also fails with another BLAS.
            if (
                not violation
                or (violation.kind, violation.origin) != (original.kind, original.origin)
                or violation.grade < original.grade
                or violation.is_cliff > original.is_cliff
                or violation.ratio < min(original.ratio, 10)
            ):
                return False
            if violation.miss and original.miss and original.miss.size > 0 == violation.miss.size:
                return False  # an answer of zero shows less
            witness = Witness(
                problem,
                violation._replace(message=original.message)
                if original.kind == "hung"
                else violation,
            )
            return True

        shrink(witness.problem, fails, TRIES // (1 + 5 * original.is_cliff))
        self.clock.start_stage()
        with suppress(Exhausted):
            any(map(fails, patterned(witness.problem)))
        return witness

    def _scale_note(self, law: Law, witness: Witness) -> str:
        problem = witness.problem
        sizes = [float(np.abs(values).max()) or 1.0 for values in (problem.X, problem.y)]
        if (
            witness.violation.kind != "value"
            or "integer" in problem.features
            or np.abs(np.log10(sizes)).max() < 2
        ):
            return ""

        if self.violation(law, problem.scaled(*(1 / size for size in sizes))):
            return ""
        return (
            "The same problem passes in ordinary units, which points to an absolute constant in "
            "the code."
        )

    @contextmanager
    def impatient(self, violation: Violation, problem: Problem) -> Iterator[None]:
        """While shrinking a hang, wait far less long; the first, full wait proved it."""
        solver = self.solver
        if not isinstance(solver, IsolatedSolver) or violation.kind != "hung":
            yield
            return
        patience = solver.timeout
        solver.timeout = max(solver.limit(problem) / (10 if patience else 60), 0.2)
        try:
            yield
        finally:
            solver.timeout = patience


def confirmed(finding: Finding, declaration: Declaration) -> Finding:
    """A finding that rests on an exact answer is reported only once mpmath agrees with that."""
    violation = finding.violation
    if violation.miss or violation.kind == "value":
        problem = violation.calls[-1] if violation.calls else finding.problem
        with suppress(NoVerdict):  # an identity may have asked only for variations of it
            finding.confirmed = confirm(problem, declaration.convention)
    return finding


def shortfall(solver: Solver, loss: Loss) -> Shortfall:
    """Shrink the worst loss of a passing operation, keeping its grade and most of its size."""
    kept: list[Judgement] = []

    def loses(problem: Problem) -> bool:
        with suppress(NoVerdict):
            made = graded(
                solver.declaration, problem, prepare(solver, problem), solver.call(problem)
            )
            if made.grade == loss.point.grade:
                point = measure(made)
                visible = point.severity >= min(loss.point.severity - 1.5, 13)
                if visible and bool(point.digits) >= bool(loss.point.digits):
                    kept.append(made)
                    return True
        return False

    if not loses(loss.problem):
        return Shortfall(loss.problem, loss.point, None, "(it varies from call to call)")
    shrink(loss.problem, loses, budget=400)
    return as_shortfall(kept[-1], solver.declaration)


def as_shortfall(made: Judgement, declaration: Declaration) -> Shortfall:
    if made.reply.failure:
        return Shortfall(made.problem, measure(made), None, made.reply.failure.message)
    miss, is_confirmed = (
        made.miss(Grade(made.grade - 1)),
        confirm(made.problem, declaration.convention),
    )
    return Shortfall(made.problem, measure(made), miss, confirmed=is_confirmed)
