"""Which files are the candidate's own, and the statements in them."""

import ast
import inspect
import linecache
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

_HARNESS = str(Path(__file__).parent.parent) + "/"
_STANDARD_LIBRARY = sysconfig.get_path("stdlib") + "/"


class Line(NamedTuple):
    file: str
    number: int


class Statement(NamedTuple):
    start: Line
    last: int  # for a compound statement, the last line of its header
    text: str  # on one line

    @property
    def is_refusal(self) -> bool:
        return self.text.startswith("raise")


def own_files(subjects: Iterable[Any]) -> list[str]:
    """Where the subjects are defined, and every module that is not installed. An installed
    subject also owns the modules beside it."""
    homes = {home for home in map(_home, subjects) if home and not home.startswith(_HARNESS)}
    folders = {str(Path(home).parent) for home in homes}
    modules = [
        getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]
    ]
    files = {
        file
        for file in modules * bool(homes)
        if isinstance(file, str) and file.endswith(".py") and not file.startswith(_HARNESS)
        if file.rpartition("/")[0] in folders or not is_installed(file)
    }
    cells = set(map(_home, [*vars(sys.modules["__main__"]).values()])) - {""}  # of a notebook
    return sorted(homes | files | {cell for cell in cells if homes and "/ipykernel_" in cell})


def is_installed(file: str) -> bool:
    return "-packages/" in file or file.startswith(_STANDARD_LIBRARY)


def _home(subject: Any) -> str:
    with suppress(Exception):  # any attribute may run the subject's own code
        subject = inspect.unwrap(getattr(subject, "func", subject))
        is_code = inspect.isroutine(subject) or inspect.isclass(subject)
        file = inspect.getfile(subject if is_code else type(subject))
        return file if file.endswith(".py") else ""
    return ""


def source_of(file: str) -> str:
    linecache.checkcache(file)
    return "".join(linecache.getlines(file))


def nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested(constant)


@lru_cache(maxsize=256)
def functions(file: str, source: str) -> list[list[Statement]]:
    """The statements of each function. Those without any code, such as a docstring, are left
    out."""
    try:
        tree = ast.parse(source)
        module = compile(tree, file, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return []
    coded = {line for code in nested(module) for *_, line in code.co_lines()}
    lines = source.split("\n")

    def statements(node: ast.AST) -> Iterator[Statement]:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt):
                body = getattr(child, "body", None)
                last = max(body[0].lineno - 1, child.lineno) if body else child.end_lineno or 0
                if coded.intersection(range(child.lineno, last + 1)):
                    header = map(str.strip, lines[child.lineno - 1 : last])
                    text = " ".join(each for each in header if not each.startswith("#"))
                    yield Statement(Line(file, child.lineno), last, text)
            if not isinstance(child, ast.FunctionDef | ast.ClassDef | ast.expr):
                yield from statements(child)

    return [list(statements(node)) for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
