"""Tasks in batches, and the judging of one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import NamedTuple

from ridgecheck.candidates.solver import FATAL, Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import Judgement, conclude, prepare
from ridgecheck.laws.law import Law, Outcome, Violation
from ridgecheck.laws.trial import Trial
from ridgecheck.operations import LAWS, Operation
from ridgecheck.problems.recipes import Recipe
from ridgecheck.problems.traits import traits
from ridgecheck.search.known import Fault, Knowledge, relative_error
from ridgecheck.search.plan import Plan
from ridgecheck.search.points import TableRow
from ridgecheck.search.sweep import Task, steered_recipe
from ridgecheck.search.tally import Sample, Tally, Witness

BATCH_SECONDS = 0.1
LARGEST_BATCH = 100


class Brief(NamedTuple):
    """What to look for."""

    laws: Sequence[str]
    knowledge: Knowledge = Knowledge()
    keeps_samples: bool = False  # for learning on which kind of input each fault lives

    @property
    def wants_every_failure(self) -> bool:
        return self.keeps_samples or bool(self.knowledge.entries)

    @property
    def operations(self) -> list[Operation]:
        """Those whose single calls are checked."""
        laws = map(LAWS.__getitem__, self.laws)
        return list(dict.fromkeys(law.operation for law in laws if law.of_every_call))


def batches(tasks: Iterable[Task], seconds_per_call: float) -> list[list[Task]]:
    """Small enough that progress shows and Ctrl-C loses little. Large problems go singly."""
    size = int(min(max(BATCH_SECONDS / max(seconds_per_call, 1e-9), 1), LARGEST_BATCH))
    result = []
    for alone, run in groupby(tasks, key=lambda task: task.is_large or task.group == "data"):
        listed, step = list(run), 1 if alone else size
        result += [listed[start : start + step] for start in range(0, len(listed), step)]
    return result


def judge_batch(solver: Solver, plan: Plan, brief: Brief, tasks: Sequence[Task]) -> Tally:
    """Stops at a hang or a crash."""
    batch = _Batch(solver, plan, brief)
    for law, run in groupby(tasks, key=lambda task: LAWS.get(task.group)):
        group = list(run)
        if plan.is_steered and group[0].recipe is None:
            batch.steered(law, group)
        elif law:
            for task in group:
                batch.trial(law, task)
        else:
            batch.single_calls(group)
        if batch.tally.fatal:
            break
    batch.tally.reach = solver.reach()
    return batch.tally


class _Batch:
    def __init__(self, solver: Solver, plan: Plan, brief: Brief) -> None:
        self.solver, self.plan, self.brief, self.tally = solver, plan, brief, Tally()
        self.of_every_call: defaultdict[Operation, list[Law]] = defaultdict(list)
        for law in map(LAWS.__getitem__, brief.laws):
            if law.of_every_call:
                self.of_every_call[law.operation].append(law)

    def single_calls(self, tasks: list[Task]) -> None:
        """Stage by stage, which keeps each stage's code in the processor's cache."""
        built, prepared = [], []
        for task in tasks:
            try:
                built.append((task, *self.plan.problem(task, self.solver.declaration)))
            except NoVerdict as reason:
                self._skip(task, reason)
        for task, problem, recipe in built:
            try:
                prepared.append((task, problem, recipe, prepare(self.solver, problem)))
            except NoVerdict as reason:
                self._skip(task, reason)
        replies = self.solver.call_each([problem for _, problem, _, _ in prepared])
        for (task, problem, recipe, expected), reply in zip(prepared, replies, strict=False):
            try:
                self._add(task, conclude(self.solver, problem, expected, reply), recipe)
            except NoVerdict as reason:
                self._skip(task, reason)
                self.tally.starved |= problem.is_small and bool(
                    reply.failure and reply.failure.kind == "out of memory"
                )
            if self.tally.fatal:
                return

    def steered(self, law: Law | None, tasks: list[Task]) -> None:
        from ridgecheck.search.steering import steer  # Hypothesis is slow to import

        def ratio_of(task: Task, recipe: Recipe) -> float:
            return self.trial(law, task._replace(recipe=recipe))

        for task in tasks:
            choose = partial(steered_recipe, task, declaration=self.solver.declaration)
            seed = int(self.plan.generator(task).integers(2**32))
            steer(choose, partial(ratio_of, task), self.plan.examples(task), seed)

    def trial(self, law: Law | None, task: Task) -> float:
        """Test an identity, or else make one call. Returns the largest error over bound."""
        if self.tally.fatal:
            return 0.0
        ratio, judgements, recipe = 0.0, [], None
        try:
            problem, recipe = self.plan.problem(task, self.solver.declaration)
            trial = Trial(self.solver, problem)
            judgements = trial.judgements
            if law:
                self._add_identity(law, task, trial, outcome := trial.run(law))
                ratio = outcome.ratio
            elif (made := trial.judge(problem)).comparisons:
                ratio = made.miss(made.required).ratio
        except NoVerdict as reason:
            if law:
                self.tally.counts[law.name].unjudged[str(reason)] += 1
            else:
                self._skip(task, reason)
        for made in judgements:
            self._add(task, made, None if law else recipe)
        return ratio

    def _add_identity(self, law: Law, task: Task, trial: Trial, outcome: Outcome) -> None:
        """A broken identity is known if every wrong result in it is."""
        if not isinstance(outcome, Violation):
            self.tally.add_pass(law, outcome)
            return
        find, wrong = (
            self.brief.knowledge.find,
            [made for made in trial.judgements if not made.is_right],
        )
        roots = [(root, violation, made) for made in wrong for root, violation in _wrongs(made)]
        known, entries = find(law, outcome, None), [find(*root) for root in roots]
        if known is None and entries and None not in entries:
            known = entries[0]
        implied = bool(roots) and all(root.name in self.brief.laws for root, _, _ in roots)
        self.tally.add_failure(law, Witness(trial.problem, outcome, task), known, implied)

    def _add(self, task: Task, made: Judgement, recipe: Recipe | None) -> None:
        operation, failure, faults = made.problem.operation, made.reply.failure, {}
        laws = self.of_every_call[operation]
        if failure and failure.kind in FATAL:  # whatever --only says, since the run ends here
            laws = [operation.laws["returns"]]
        for law in laws:
            try:
                outcome = law.run(made)
            except NoVerdict as reason:
                self.tally.counts[law.name].unjudged[str(reason)] += 1
                continue
            if isinstance(outcome, Violation):
                known = faults[Fault.of(law, outcome)] = self.brief.knowledge.find(
                    law, outcome, made, task
                )
                self.tally.add_failure(law, Witness(made.problem, outcome, task), known)
            else:
                self.tally.add_pass(law, outcome)
        self.tally.add_judgement(made, recipe)
        if (lam := self._penalty_of_row(task)) is not None:
            self.tally.rows.append(TableRow.of(made, lam))
        if self.brief.keeps_samples:
            measured = traits(made.problem, made.expected.condition)
            self.tally.samples.append(
                Sample(
                    task._replace(operation=operation),
                    recipe,
                    measured,
                    faults,
                    relative_error(made),
                )
            )

    def _skip(self, task: Task, reason: NoVerdict) -> None:
        self.tally.skipped[str(reason)] += 1
        for law in self.of_every_call[task.operation]:
            self.tally.counts[law.name].unjudged[str(reason)] += 1
        if (lam := self._penalty_of_row(task)) is not None:
            self.tally.rows.append(TableRow(task.operation.name, lam, no_verdict=str(reason)))

    def _penalty_of_row(self, task: Task) -> float | None:
        if self.plan.data is None or task.group != "data":
            return None
        posing = self.plan.data.posings[task.number]
        return None if posing.is_control else posing.lam


def _wrongs(made: Judgement) -> Iterator[tuple[Law, Violation]]:
    law = made.problem.operation.laws["matches_oracle"]
    with suppress(NoVerdict):
        if isinstance(outcome := law.run(made), Violation):
            yield law, outcome
