"""Short ways to put a solver before ridgecheck."""

from ridgecheck import check
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.candidates.meeting import meet
from ridgecheck.judge import judge
from ridgecheck.problems.examples import example


def quick(subject, **options):
    return check(subject, **{"profile": "quick", "explain": False, **options})


def explained(subject, **options):
    return quick(subject, **{"explain": True, "only": ["matches_oracle", "returns"], **options})


def read(subject, **options):
    meet(solver := LocalSolver(Target.of(subject, **options)))
    return solver


def verdicts(subject, **options):
    """By operation, whether it is right on a tall problem and on a wide one."""
    solver = read(subject, **options)
    return {
        operation.name: all(
            judge(solver, example(operation, n, p, 1.7)).is_right for n, p in ((19, 5), (6, 9))
        )
        for operation in solver.declaration.supports
    }


def remark(subject):
    return read(subject).declaration.reading.remark
