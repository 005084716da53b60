"""A run's results as text, JSON, JUnit XML and HTML."""

import json
from typing import Any

from ridgecheck.report import document, headline, junit, text
from ridgecheck.results import Results


class Report(Results):
    """What `check` returns: `passed`, `verdict`, `grade`, `cases`, `checks` and `findings`."""

    def __str__(self) -> str:
        return text.render(self)

    def __repr__(self) -> str:
        return f"<Report {headline.headline(self)}>"

    def __bool__(self) -> bool:
        """So that `assert check(...)` means what it seems to."""
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        return document.as_dict(self)

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=1, allow_nan=False) + "\n"

    def to_junit(self) -> str:
        return junit.render(self)

    def to_html(self) -> str:
        from ridgecheck.report import page  # Matplotlib is slow to import

        return page.render(self)
