"""`pytest --candidate TARGET` in any project. Without that option it imports nothing heavy."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from ridgecheck import options
from ridgecheck.errors import UsageError

_CHECKS = pytest.StashKey[list[Any]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ridgecheck")
    group.addoption(
        "--candidate",
        action="append",
        dest="ridge_candidates",
        default=[],
        metavar="TARGET",
        help="check this ridge solver, and nothing else; may be repeated",
    )
    group.addoption("--ridge-seeds", type=int, metavar="N", help="run N seeds in a row")
    for name, keywords in options.OF_CHECK.items():
        group.addoption(options.flag(name, "ridge-"), dest=f"ridge_{name}", **keywords)


def pytest_sessionstart(session: pytest.Session) -> None:
    """Load the targets now, so that a bad one gets one message before any worker starts."""
    config = session.config
    if config.option.ridge_candidates or config.option.ridge_exec:
        try:
            config.stash[_CHECKS] = list(_checks(config))
        except UsageError as error:
            pytest.exit(str(error), returncode=2)


def _checks(config: pytest.Config) -> Iterator[Any]:
    from ridgecheck.candidates.loading import Target
    from ridgecheck.testing import bound_checks

    given = options.given(config.option, options.OF_CHECK, "ridge_")
    declared = {name: given.pop(name) for name in given.keys() & options.OF_TARGET}
    targets = [Target.of(subject, **declared) for subject in config.option.ridge_candidates]
    if command := given.pop("exec", None):
        targets.append(Target.of(command, is_command=True, **declared))
    if "baseline" in given and len(targets) > 1:
        raise UsageError("A baseline belongs to one candidate. Check each with its own.")
    if hasattr(config, "workerinput"):  # pytest-xdist has shared out the cores already
        given.setdefault("jobs", 1)
    first = given.pop("seed", 0)
    seeds = range(first, first + (config.option.ridge_seeds or 1))
    searches = ["sweep"] if "data" in given else ["sweep", "hypothesis"]
    for target in targets:
        yield from bound_checks(target, seeds=seeds, searches=searches, **given)


@pytest.hookimpl(tryfirst=True)
def pytest_make_collect_report(collector: pytest.Collector) -> pytest.CollectReport | None:
    if not isinstance(collector, pytest.Session) or _CHECKS not in collector.config.stash:
        return None
    root = Candidates.from_parent(collector, name="ridgecheck", nodeid="ridgecheck")
    return pytest.CollectReport(collector.nodeid, "passed", None, [root])


class Candidates(pytest.Collector):
    def collect(self) -> Iterator[pytest.Item]:
        for check in self.config.stash[_CHECKS]:
            item = CheckItem.from_parent(self, name=check.id, check=check)
            for mark in check.marks:
                item.add_marker(mark)
            yield item


class CheckItem(pytest.Item):
    def __init__(self, *, check: Callable[[], None], **node: Any) -> None:
        super().__init__(**node)
        self.check = check

    def runtest(self) -> None:
        try:
            self.check()
        except UsageError as error:
            pytest.exit(str(error), returncode=2)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """The report itself, since a traceback through ridgecheck would tell nothing."""
        if excinfo.errisinstance(AssertionError):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
