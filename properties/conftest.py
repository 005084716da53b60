"""Hypothesis runs the same examples each time; `--hypothesis-profile explore` draws new ones."""

from hypothesis import HealthCheck, settings

settings.register_profile(
    "explore",
    deadline=None,
    database=None,
    derandomize=False,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("repeatable", settings.get_profile("explore"), derandomize=True)


def pytest_configure(config):
    if not (config.getoption("hypothesis_profile") or config.getoption("hypothesis_seed")):
        settings.load_profile("repeatable")


settings.load_profile("explore")
