"""A settled reading. It is source text, so what a report shows is what was judged."""

import linecache
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ridgecheck.conventions import Intercept
from ridgecheck.operations import Operation
from ridgecheck.reading.answers import Answer
from ridgecheck.reading.calls import Y_OF_NEW_ROWS, Call
from ridgecheck.reading.growth import Growth


class Adapter(NamedTuple):
    """How one operation is called."""

    call: tuple[str, ...]
    answer: tuple[str, ...]
    source: str  # that defines the operation, given the subject; "" if the subject is it

    @classmethod
    def of(cls, call: Call, answer: Answer, subject: str) -> "Adapter":
        operation, lines = answer.operation, call.lines(subject)
        if call.takes_new_rows and "X_new" not in operation.labels:
            lines.insert(0, "X_new = X.copy()")
        if operation.packing and (call.reads_shapes or answer.reads_shapes):
            lines.insert(0, f"X, y = {call.design}[0]")
        parameters = ", ".join(
            [*operation.parameters, *["sample_weight=None"] * call.takes_weights]
        )
        declines = ["if result is None:", "    return None"] * (not call.binding.site.makes)
        reads = [*declines, *answer.lines(), *_held_to_its_score(call, answer)]
        ending = ["return result"] if answer.is_verbatim else [*reads, f"return {answer.results}"]
        imports = [f"import {module}" for module in call.modules]
        body = "".join(f"\n    {line}" for line in (*lines, *ending))
        source = "\n".join([*imports, "", f"def {operation}({parameters}):{body}"])
        return cls(tuple(lines), tuple(answer.lines()), source)


def _held_to_its_score(call: Call, answer: Answer) -> list[str]:
    if not call.score or call.takes_weights or call.penalty == "lams":
        return []
    kind, returned = call.score
    predictions = answer.results.replace("coef", "X_new @ coef").replace(",", " +")
    return [f"ridgecheck.require_score({kind!r}, {returned}, {Y_OF_NEW_ROWS}, {predictions})"]


@dataclass(frozen=True)
class Reading:
    subject: str  # the name that the source gives to the user's function or class
    adapters: Mapping[Operation, Adapter]
    key: str  # what a baseline pins
    intercept: Intercept | None = None
    supports: frozenset[str] = frozenset()
    chooses: bool = False  # it is given one penalty in a grid, which it may score
    remark: str = ""
    cause: str = ""  # of wrong answers, if the trial calls showed one
    may_iterate: bool = False  # it has a parameter such as a tolerance
    only_iterates: bool = False  # its text shows an iteration, and no other method
    may_refuse_by_nan: bool = False
    scores_new_rows: bool = False
    limits: tuple[str, ...] = ()  # on what a pass means, for the headline
    speaks_of_ones: bool = False
    never_meets_zero: bool = False  # its users cannot pass a penalty, and its own are positive
    growth: Growth | None = None  # if it loops over entries in Python
    # Options under which another reading is ridge, but which only the user can confirm.
    if_wrong: Mapping[str, str] = field(default_factory=dict)

    @property
    def called_as(self) -> str:
        """Empty for a function in the documented form."""
        first, *_ = adapters = list(self.adapters.values())
        if not first.source:
            return ""
        alike = [each for each in adapters if each.call[-1] == first.call[-1]]
        main = "; ".join([*first.call, *(line for each in alike for line in each.answer)])
        again = dict.fromkeys(each.call[-1] for each in adapters if each not in alike)
        return "; and also ".join([main, *again])

    def functions(self, subject: Any, given: Mapping[str, Any]) -> dict[str, Callable[..., Any]]:
        functions = {}
        for operation, adapter in self.adapters.items():
            text, file = f"import numpy as np\n{adapter.source}\n", f"<the call for {operation}>"
            linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
            names = {self.subject: subject, "given": given, operation.name: subject}
            exec(compile(text, file, "exec"), names)
            functions[operation.name] = names[operation.name]
        return functions
