"""Entries of the first version of the baseline, which did not say what their cause was."""

import re
from contextlib import suppress
from dataclasses import replace

from ridgecheck.candidates.solver import Declaration
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import expect
from ridgecheck.operations import LAWS
from ridgecheck.problems.regions import learn
from ridgecheck.problems.traits import Traits, traits
from ridgecheck.search.known import Known
from ridgecheck.search.plan import GENERATORS, PROFILES, Plan


def upgraded(known: Known, declaration: Declaration) -> Known:
    """Such an entry lists the tasks that failed in one run. Making that run's problems again shows
    on which kind of input they lie, without a call to a candidate that may since have changed."""
    law = LAWS[known.check]
    raised = re.match(r"it raised (?:[\w.]+\.)?(\w+(?:Error|Exception))\b", known.reason)
    if raised and len(known.witnesses) == 1:
        known = replace(known, origins=frozenset([raised[1]]))
    (run, listed), *_ = known.failing.items() or [("", frozenset())]
    words = re.match(rf"{re.escape(GENERATORS)} ({'|'.join(PROFILES)}) seed=(\d+)", run)
    if not (words and law.of_every_call and law.operation in declaration.supports):
        return known
    plan = Plan(words[1], int(words[2]))
    if plan.label(declaration) != run:
        return known
    groups: dict[bool, list[Traits]] = {True: [], False: []}
    for task in plan.tasks(declaration, [law]):
        with suppress(NoVerdict):
            problem = plan.problem(task, declaration)[0]
            if (failed := str(task) in listed) or task.group != "large":
                groups[failed].append(
                    traits(problem, expect(problem, declaration.convention).condition)
                )
    # That version excused more exceptions, so a task that it does not list may have raised too.
    failing = {} if known.origins else known.failing
    return replace(known, region=learn(groups[True], groups[False]), failing=failing)
