"""Hundreds of tests judge the same seeded problems, so each is made and solved only once."""

from ridgecheck.operations import OPERATIONS
from ridgecheck.search.plan import Plan

MOST_ENTRIES = 400_000


def remember_problems(patch, problems={}):  # noqa: B006
    make = Plan.problem

    def problem(plan, task, declaration):
        is_slow = declaration.reading and declaration.reading.growth
        if plan.data or task.recipe or declaration.compiles_each_shape or is_slow:
            return make(plan, task, declaration)
        supports = tuple(declaration.supports.items())
        key = plan.seed, task, supports, declaration.convention, declaration.precision
        if key not in problems:
            problems[key] = make(plan, task, declaration)
        return problems[key]

    patch.setattr(Plan, "problem", problem)


def remember_answers(patch, answers={}):  # noqa: B006
    def remembering(solve):
        def exact(problem, convention, rounding):
            if problem.X.size > MOST_ENTRIES:
                return solve(problem, convention, rounding)
            key = problem.digest(), problem.X.shape, problem.y.shape, convention, rounding
            if key not in answers:
                answers[key] = solve(problem, convention, rounding)
            return answers[key]

        return exact

    for operation in OPERATIONS.values():
        patch.setitem(vars(operation), "exact", remembering(operation.exact))
