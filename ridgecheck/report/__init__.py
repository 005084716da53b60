"""A run's results as text, JSON, JUnit XML and HTML."""

import json
from html import escape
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
        from ridgecheck.report import page  # Jinja is slow to import

        return page.render(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        """For a notebook, in a frame so that neither page's style reaches the other."""
        style = "width: 100%; height: 42rem; border: 0; resize: vertical"
        rights = 'sandbox="allow-scripts" allow="clipboard-write"'
        page = escape(self.to_html())
        return f'<iframe title="ridgecheck" {rights} style="{style}" srcdoc="{page}"></iframe>'
