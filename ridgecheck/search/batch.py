"""Judging a batch of tasks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

from ridgecheck.candidates.solver import FATAL, Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import Judgement, conclude, prepare
from ridgecheck.laws.law import Law
from ridgecheck.laws.trial import Trial
from ridgecheck.operations import LAWS, Operation
from ridgecheck.problems.problem import Problem
from ridgecheck.problems.recipes import Recipe
from ridgecheck.search.plan import Plan, posed
from ridgecheck.search.sweep import Task, steered_recipe
from ridgecheck.search.tally import Tally


def judge_batch(
    solver: Solver, plan: Plan, tasks: Sequence[Task], selected: Sequence[str]
) -> Tally:
    """Stops at a hang or a crash."""
    batch = _Batch(solver, plan, selected)
    for identity, run in groupby(tasks, key=lambda task: LAWS.get(task.group)):
        if plan.is_steered:
            batch.steered(identity, list(run))
        elif identity:
            batch.identities(identity, list(run))
        else:
            batch.single_calls(list(run))
        if batch.tally.fatal:
            break
    return batch.tally


class _Batch:
    def __init__(self, solver: Solver, plan: Plan, selected: Sequence[str]) -> None:
        self.solver, self.plan, self.tally = solver, plan, Tally()
        self.of_every_call: defaultdict[Operation, list[Law]] = defaultdict(list)
        for check in map(LAWS.__getitem__, selected):
            if check.of_every_call:
                self.of_every_call[check.operation].append(check)

    def single_calls(self, tasks: list[Task]) -> None:
        """Stage by stage, which keeps each stage's code in the processor's cache."""
        built, prepared = [], []
        for task in tasks:
            try:
                built.append((task, *self.plan.problem(task, self.solver.declaration)))
            except NoVerdict as reason:
                self._skip(task, reason)
        for task, problem, families in built:
            try:
                prepared.append((task, problem, families, prepare(self.solver, problem)))
            except NoVerdict as reason:
                self._skip(task, reason)
        replies = self.solver.call_each([problem for _, problem, _, _ in prepared])
        for (task, problem, families, expected), reply in zip(prepared, replies, strict=False):
            try:
                self._add(task, conclude(self.solver, problem, expected, reply))
                self.tally.coverage.update(families)
            except NoVerdict as reason:
                self._skip(task, reason)

    def identities(self, law: Law, tasks: list[Task]) -> None:
        for task in tasks:
            self._trial(law, task, partial(self.plan.problem, task, self.solver.declaration))

    def steered(self, law: Law | None, tasks: list[Task]) -> None:
        from ridgecheck.search.steering import steer  # Hypothesis is slow to import

        def ratio_of(task: Task, recipe: Recipe) -> float:
            self.tally.coverage.update(recipe.families)
            return self._trial(law, task, lambda: (posed(recipe, self.solver.declaration), ()))

        for task in tasks:
            choose = partial(steered_recipe, task, declaration=self.solver.declaration)
            seed = int(self.plan.generator(task).integers(2**32))
            steer(choose, partial(ratio_of, task), self.plan.examples(task), seed)

    def _trial(
        self, law: Law | None, task: Task, pose: Callable[[], tuple[Problem, object]]
    ) -> float:
        """Test an identity, or else make one call. Returns the largest error over bound."""
        if self.tally.fatal:
            return 0.0
        ratio, judgements = 0.0, []
        try:
            trial = Trial(self.solver, pose()[0])
            judgements = trial.judgements
            if law:
                self.tally.add_outcome(law, task, trial.problem, outcome := trial.run(law))
                ratio = outcome.ratio
            elif (made := trial.judge(trial.problem)).comparisons:
                ratio = made.miss(made.required).ratio
        except NoVerdict as reason:
            if law:
                self.tally.counts[law.name].unjudged[str(reason)] += 1
            else:
                self._skip(task, reason)
        for made in judgements:
            self._add(task, made)
        return ratio

    def _add(self, task: Task, made: Judgement) -> None:
        checks, failure = self.of_every_call[made.problem.operation], made.reply.failure
        if failure and failure.kind in FATAL:  # whatever --only says, since the run ends here
            checks = [made.problem.operation.laws["returns"]]
        self.tally.add_judgement(made, task, checks)

    def _skip(self, task: Task, reason: NoVerdict) -> None:
        self.tally.skipped[str(reason)] += 1
        for check in self.of_every_call[task.operation]:
            self.tally.counts[check.name].unjudged[str(reason)] += 1
