"""Judging a batch of tasks."""

from collections import defaultdict
from collections.abc import Sequence

from ridgecheck.candidates.solver import FATAL, Solver
from ridgecheck.checks.attempt import attempt
from ridgecheck.checks.model import CATALOGUE, Trial
from ridgecheck.errors import NoVerdict
from ridgecheck.runner.plan import Plan
from ridgecheck.runner.sweep import Task
from ridgecheck.runner.tally import Tally


def judge(solver: Solver, plan: Plan, tasks: Sequence[Task], selected: Sequence[str]) -> Tally:
    """Run a batch of tasks, stopping at a hang or a crash."""
    tally = Tally()
    of_every_call = defaultdict(list)
    for check in map(CATALOGUE.__getitem__, selected):
        if check.of_every_call:
            of_every_call[check.operation].append(check)
    for task in tasks:
        identity, attempts = CATALOGUE.get(task.group), []
        try:
            problem, families = plan.problem(task, solver.declaration)
            if identity is None:
                attempts = [attempt(solver, problem)]
                tally.coverage.update(families)
            else:
                trial = Trial(solver, problem)
                attempts = trial.attempts
                tally.add_outcome(identity, task, problem, trial.run(identity))
        except NoVerdict as reason:
            if identity is None:
                tally.skipped[str(reason)] += 1
            for check in [identity] if identity else of_every_call[task.operation]:
                tally.counts[check.name].unjudged[str(reason)] += 1
        for made in attempts:
            tally.add_attempt(made, task, of_every_call[made.problem.operation])
        failures = [made.reply.failure for made in attempts if made.reply.failure]
        if any(failure.kind in FATAL for failure in failures):
            returns = CATALOGUE[f"{attempts[-1].problem.operation}.returns"]
            if not tally.fatal:  # whatever --only says, since the run cannot go on
                tally.add_outcome(returns, task, attempts[-1].problem, returns.run(attempts[-1]))
            break
    return tally
