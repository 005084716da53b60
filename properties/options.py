"""pytest's options for checking your own solver. pyproject.toml loads this as a plugin."""

import pytest

from ridgecheck.errors import UsageError


def pytest_addoption(parser):
    group = parser.getgroup("ridgecheck")
    group.addoption(
        "--candidate",
        action="append",
        default=[],
        metavar="TARGET",
        help="check this solver, and nothing else; may be repeated",
    )
    group.addoption(
        "--ridge-profile",
        choices=["quick", "default", "thorough"],
        help="how hard to search (default: default for a --candidate, quick for the references)",
    )
    group.addoption("--ridge-seeds", type=int, default=1, metavar="N", help="run seeds 0 to N - 1")


def pytest_configure(config):
    """Refuse a target that cannot be loaded with one message, before any worker starts."""
    if hasattr(config, "workerinput"):
        return
    for target in config.getoption("candidate"):
        from ridgecheck.candidates.loading import Target
        from ridgecheck.session import open_solver

        try:
            open_solver(Target(target)).close()
        except UsageError as error:
            pytest.exit(str(error), returncode=2)


def pytest_ignore_collect(collection_path, config):
    others = collection_path.is_file() and collection_path.name != "test_catalogue.py"
    return True if others and config.getoption("candidate") else None
