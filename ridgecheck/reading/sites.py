"""The ways into a function, a class or an instance, and the parameters of each."""

import ast
import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import Parameter
from textwrap import dedent
from typing import Any, Literal, NamedTuple, TypeAlias

from ridgecheck.reading.names import ITERATION, meaning
from ridgecheck.reading.uses import Uses, nodes_of

Owner: TypeAlias = Literal["call", "constructor", "instance", "then", "module", "body"]

BESIDE_A_FIT = 20.0  # the cost of a method for more data, where another takes all of them
FITTING = re.compile(r"fit|train|solve|learn|estimat|regress|ridge|closed|normal_eq|^run|^compute$")
UPDATING = re.compile(
    r"partial_?fit|fit_?partial|update|accumul|learn_one|observe|^add(_|$)|^push|^step$"
)
FINISHING = re.compile(r"^(solve|finali[sz]e|finish|compute|result|estimate|fit)_?$")
NOT_FITTING = re.compile(
    r"^_(?!_call__)|predict|score|loss|cost|error|mse|r2|gradient$|grad$|plot|show|print|save|load|"
    r"write|dump|export|delete|remove|transform|^set_|^get_params|eval|split|partial|"
    r"lasso|l1|elastic|logistic|(step|epoch)$"
)


class Holder(NamedTuple):
    """A parameter that holds several inputs."""

    name: str
    maker: str  # source text that takes them by keyword, in which {} is the subject; "" for a tuple
    is_positional: bool


class Slot(NamedTuple):
    name: str
    owner: Owner = "call"
    is_required: bool = True
    default: Any = None
    is_positional: bool = True
    is_nameless: bool = False  # it can only be given by position
    annotation: str = ""
    holder: Holder | None = None

    @property
    def parameter(self) -> "Slot":
        """Itself, or that of which it is a part."""
        if not self.holder:
            return self
        return Slot(self.holder.name, self.owner, is_positional=self.holder.is_positional)


class Site(NamedTuple):
    """`method` is called on a model if there is one to make, and otherwise on the subject."""

    slots: tuple[Slot, ...]
    makes: Literal["", "class", "instance"] = ""
    method: str = ""
    has_set_params: bool = False
    takes_any_keyword: bool = False
    cost: float = 0.0
    is_update: bool = False  # the method takes one more batch, or one more row
    then: str = ""  # a method that is called after the last of them
    yields: bool = False
    text: str = ""  # of the subject
    uses: Uses = Uses()

    def setting(self, name: str) -> Any:
        return next((slot.default for slot in self.slots if slot.name == name), None)


def is_grid(value: Any) -> bool:
    """Whether it could be a grid of penalties."""
    with suppress(Exception):
        return len(value) > 2 and all(float(+each) >= 0 for each in value)
    return False


def is_model(subject: Any) -> bool:
    if inspect.ismodule(subject):
        return False
    if inspect.isclass(subject) or callable(getattr(subject, "fit", None)):
        return True
    takes_a_penalty = callable(subject) and len(slots_of(subject)) > 2
    return not takes_a_penalty and (any(_methods(subject)) or any(_updates(subject)))


def sites(subject: Any) -> list[Site]:
    nodes = nodes_of(text := source_text(subject))
    # A generator with such a loop may never end.
    yields = inspect.isgeneratorfunction(subject) and ast.While not in map(type, nodes)
    uses = Uses.of(nodes)
    return [site._replace(yields=yields, text=text, uses=uses) for site in _sites(subject)]


def _sites(subject: Any) -> list[Site]:
    if not is_model(subject):
        return [Site(slots_of(subject), takes_any_keyword=_takes_any_keyword(subject))]
    is_class = inspect.isclass(subject)
    own = slots_of(subject, "constructor") if is_class else _settings(subject)
    if is_class and not own:  # its penalty may be an attribute that the constructor sets
        with suppress(Exception):
            own = _settings(subject())
    base = Site(
        own,
        "class" if is_class else "instance",
        has_set_params=hasattr(subject, "set_params"),
        takes_any_keyword=is_class and _takes_any_keyword(subject),
    )
    found = []
    for name, cost in _methods(subject):
        is_bound = isinstance(
            inspect.getattr_static(subject, name, None), staticmethod | classmethod
        )
        slots = slots_of(getattr(subject, name))[is_class and not is_bound :]
        if is_class and is_bound:
            found.append(Site(slots, method=name, cost=cost))
        else:
            slots = (*own, *slots, *_pipeline_weights(subject))
            found.append(base._replace(slots=slots, method=name, cost=cost))
    for name, slots, then in _updates(subject):
        # Beside a method that takes all the data, it is a second operation and not a rival.
        cost = BESIDE_A_FIT * any(site.method not in (name, then) for site in found)
        found = [site for site in found if site.method not in (name, then)]
        found.append(
            base._replace(slots=(*own, *slots), method=name, cost=cost, is_update=True, then=then)
        )
    return [*found, *[base._replace(cost=0.2)] * is_class]


def _updates(subject: Any) -> Iterator[tuple[str, tuple[Slot, ...], str]]:
    """The method that takes more data, the parameters of both, and any that must then be called."""
    methods = {
        name: slots_of(getattr(subject, name))[inspect.isclass(subject) :]
        for name in dir(subject)
        if (UPDATING.search(name) or FINISHING.search(name)) and not name.startswith("_")
        if inspect.isfunction(inspect.getattr_static(subject, name, None))
    }
    finishers = (
        (name, tuple(slot._replace(owner="then") for slot in slots))
        for name, slots in methods.items()
        if FINISHING.search(name) and not {"X", "y"} & {meaning(slot.name) for slot in slots}
    )
    then, further = next(finishers, ("", ()))
    for name, slots in methods.items():
        required = {meaning(slot.name) for slot in slots if slot.is_required}
        is_step = any(ITERATION.search(slot.name) for slot in slots if slot.is_required)
        takes_data = {"X", "y"} <= required or (name == "partial_fit" and len(slots) > 1)
        if UPDATING.search(name) and takes_data and not is_step:
            yield name, (*slots, *further), then
            return


def _methods(subject: Any) -> Iterator[tuple[str, float]]:
    """Those that may fit. If there is a `fit`, no other may stand in for it."""
    if callable(getattr(subject, "fit", None)):
        yield "fit", 0.0
        return
    for name in dir(subject):
        member = inspect.getattr_static(subject, name, None)
        is_method = inspect.isfunction(member) or isinstance(member, staticmethod | classmethod)
        if is_method and not NOT_FITTING.search(name.lower()):
            meanings = {meaning(slot.name) for slot in slots_of(getattr(subject, name))}
            if FITTING.search(name.lower()):
                yield name, 0.1 - bool(re.match("(fit_)?(ridge|l2)", name.lower())) / 20
            elif {"X", "y"} <= meanings:
                yield name, 0.5


def slots_of(function: Callable[..., Any], owner: Owner = "call") -> tuple[Slot, ...]:
    usual = tuple(Slot(name, owner, is_nameless=True) for name in ("X", "y", "lam"))
    try:
        parameters = inspect.signature(function).parameters.values()
    except (ValueError, TypeError):  # compiled code need not tell
        return usual
    slots = tuple(
        Slot(
            each.name,
            owner,
            each.default is Parameter.empty,
            None if each.default is Parameter.empty else each.default,
            each.kind != Parameter.KEYWORD_ONLY,
            each.kind == Parameter.POSITIONAL_ONLY,
            "" if each.annotation is Parameter.empty else str(each.annotation),
        )
        for each in parameters
        if each.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    )
    if owner == "call" and any(each.kind == Parameter.VAR_POSITIONAL for each in parameters):
        named = sum(slot.is_positional for slot in slots)
        return (*slots[:named], *usual[named:], *slots[named:])
    return slots


def _takes_any_keyword(function: Callable[..., Any]) -> bool:
    with suppress(ValueError, TypeError):
        parameters = inspect.signature(function).parameters.values()
        return any(each.kind == Parameter.VAR_KEYWORD for each in parameters)
    return True


def _settings(model: Any) -> tuple[Slot, ...]:
    """Data that a model holds from an earlier fit are not its settings."""
    found = model.get_params() if hasattr(model, "get_params") else getattr(model, "__dict__", {})
    return tuple(
        Slot(name, "instance", False, value, is_positional=False)
        for name, value in found.items()
        if meaning(name) not in ("X", "y", "weights") and not hasattr(value, "fit")
    )


def _pipeline_weights(subject: Any) -> tuple[Slot, ...]:
    steps = getattr(subject, "named_steps", None)
    if not isinstance(steps, dict):
        return ()
    weighted = [
        name
        for name, step in steps.items()
        if hasattr(step, "fit") and "sample_weight" in inspect.signature(step.fit).parameters
    ]
    if weighted[-1:] != list(steps)[-1:]:
        return ()
    return tuple(Slot(f"{name}__sample_weight", "call", False, None, False) for name in weighted)


def source_text(subject: Any) -> str:
    subject = getattr(subject, "func", subject)
    if isinstance(text := getattr(subject, "source_text", None), str):  # of another language
        return text
    with suppress(OSError, TypeError):
        is_code = inspect.isroutine(subject) or inspect.isclass(subject)
        return dedent(inspect.getsource(subject if is_code else type(subject)))
    return ""


def returned_names(function: Any) -> list[str]:
    """The text of each part of the tuple in a function's last `return`."""
    nodes = nodes_of(source_text(function))
    returns = [node for node in nodes if isinstance(node, ast.Return | ast.Yield) and node.value]
    last = max(returns, key=lambda node: node.lineno).value if returns else None
    return [ast.unparse(part) for part in getattr(last, "elts", ())]
