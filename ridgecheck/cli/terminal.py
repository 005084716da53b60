"""Progress and colour, on a terminal only."""

import sys
from typing import Any, Self, TextIO

from ridgecheck.search.running import Progress

SLOW_SECONDS = 30
COLOURS = {"PASSED": "green", "FAILED": "red", "INCOMPLETE": "yellow"}


class TerminalProgress(Progress):
    def __init__(self, profile: str | None) -> None:
        self._profile = profile
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def start(self, tasks: int, expected_seconds: float) -> None:
        if expected_seconds > SLOW_SECONDS:
            minutes = expected_seconds / 60
            time = f"{minutes:.0f} minutes" if minutes > 2 else f"{expected_seconds:.0f} s"
            shorter = (
                "--only GLOB runs fewer checks"
                if self._profile == "quick"
                else "--profile quick is shorter"
            )
            print(
                f"Expect about {time} or more. {shorter}, and Ctrl-C gives the report so far.",
                file=sys.stderr,
                flush=True,
            )
        if sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress as Bar

            # No refresh thread and no redirection, since workers are forked after this.
            self._bar = Bar(
                console=Console(stderr=True),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._task = self._bar.add_task("Judging", total=tasks)
            self._bar.start()

    def explaining(self, most_seconds: float) -> None:
        self.__exit__()
        words = (
            f"It has failed. Shrinking the cases takes up to {most_seconds:.0f} s; Ctrl-C gives "
            "the report now."
        )
        print(words, file=sys.stderr, flush=True)

    def advance(self, tasks: int) -> None:
        if self._bar:
            self._bar.update(self._task, advance=tasks, refresh=True)


def show(text: str, stream: TextIO) -> None:
    """Print a report, with its first word in the colour of the verdict."""
    text = text.encode(stream.encoding, "backslashreplace").decode(stream.encoding)
    word = text.partition(" ")[0]
    if stream.isatty() and word in COLOURS:
        from rich.console import Console

        Console(file=stream).print(word, style=f"bold {COLOURS[word]}", end="")
        text = text.removeprefix(word)
    print(text, file=stream)
