"""The record that holds all that is particular to an operation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from ridgecheck.arrays import Array
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention, Form
from ridgecheck.laws import contract
from ridgecheck.laws.law import Law, Need, Outcome
from ridgecheck.laws.trial import Trial
from ridgecheck.problems.arguments import FEATURES, RESPONSE, Argument, Features
from ridgecheck.problems.problem import Problem

Shapes: TypeAlias = tuple[tuple[int, int], ...]
Identity: TypeAlias = Callable[[Trial], Outcome]

USUAL_CAPABILITIES = frozenset({"sample_weight", "multi_target", "sparse", "float32", "integer"})


class Effort(NamedTuple):
    """How an operation is searched under the default profile."""

    problems: int
    side: int  # every shape up to side x side is visited in turn
    # Odd sizes, which leave a remainder for any block length.
    large: Shapes = ((1031, 19), (23, 1039), (547, 283), (269, 419))
    huge: Shapes = ((20_011, 31), (67, 5_003), (1_009, 811))  # only under thorough
    crosses: bool = True  # every family of data meets every kind of shape


class Remedy(NamedTuple):
    """For a loss of digits. The code takes X, y and lam, and binds the name of the result."""

    cause: str
    advice: str
    code: str
    changes_side: bool = False  # from the primal to the dual, or back


class Forms(NamedTuple):
    """For an operation whose result is stated in several usual ways."""

    # From the results of a few plain problems; None if they are in no known form.
    settle: Callable[[Sequence[tuple[Problem, Sequence[Array]]], Convention], Form | None]
    response_powers: tuple[int, ...] = ()  # those of |y| with which the first result may go


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Operation:
    name: str
    in_words: str = ""  # as the subject of a sentence, where the name says too little
    design: Features = FEATURES  # the first argument; the second is always y
    further: tuple[Argument, ...]
    results: tuple[str, ...]  # the last may be left out if it is the intercept
    forms: Forms | None = None
    other_shapes: Callable[[Problem], list[tuple[int, ...]]] = lambda _: []  # of the first result
    # If the candidate does not take the arguments as they are: source text for each parameter.
    packing: Mapping[str, str] = field(default_factory=dict)
    capabilities: frozenset[str] = USUAL_CAPABILITIES
    effort: Effort
    # The exact answer and its bounds.
    exact: Callable[[Problem, Convention, Rounding], Expected]
    # The results in mpmath, under each reading of the definition that is accepted.
    in_mpmath: Callable[[Problem, Convention], Iterable[Sequence[Any]]]
    # ridgecheck's own solver, with a free intercept. Its text goes into snippets.
    reference: Callable[..., Any]
    least_rows: int = 1
    most_columns: float = float("inf")  # in the user's own data
    has_one_answer: bool = True
    is_from_residuals: bool = False  # its result shrinks with the training residuals
    is_from_an_inverse: bool = False  # of the whole system, with no right side
    refits: bool = False  # it fits subsets of the rows
    # Probing uses the first of these that a candidate has; None if the result tells too little.
    probing_order: int | None = None
    # For reading code that does not say what it computes. A function is taken for this operation
    # if its name matches `known_as`; `is_usual` ones need no such name.
    known_as: str = ""
    is_usual: bool = False
    is_companion: bool = False  # it is looked for only beside another, unless it is asked for
    claimed_as: str = ""  # a part of another result is held to this operation if it is so named
    needs_response: bool = True
    summarises: "Operation | None" = None  # naming that one also finds this
    # How the result follows from what a function returns, which stands for {}. A rescaling could
    # be a fault, so it is not tried on a function in the documented form.
    equivalents: tuple[str, ...] = ()
    rescalings: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()  # other definitions, which a part of another result may follow
    # For a loss of digits, where the remedies for a fit do not apply.
    remedy: Remedy | None = None
    # The usual mistakes, each with the result that it gives.
    slips: Mapping[str, Callable[[Problem, Convention, Expected], Array]] = field(
        default_factory=dict
    )
    identities: list[Law] = field(default_factory=list, init=False)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<operation {self.name}>"

    def __reduce__(self) -> tuple[Callable[[str], "Operation"], tuple[str]]:
        from ridgecheck.operations import named

        return named, (self.name,)

    @cached_property
    def arguments(self) -> tuple[Argument, ...]:
        return self.design, RESPONSE, *self.further

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(kind.label for kind in self.arguments)

    @cached_property
    def parameters(self) -> dict[str, str]:
        """Of the candidate's function, each with its value in terms of the labels."""
        return dict(self.packing) or {label: label for label in self.labels}

    def packed(self, inputs: Mapping[str, Any]) -> list[Any]:
        """The values of the parameters, from those of the arguments by name."""
        values = [inputs[kind.name] for kind in self.arguments]
        if not self.packing:
            return values
        return [
            eval(text, dict(zip(self.labels, values, strict=True)))
            for text in self.packing.values()
        ]

    @cached_property
    def penalty(self) -> str | None:
        """The argument that is given in the candidate's convention, if there is one."""
        return next((kind.name for kind in self.further if kind.is_penalty), None)

    @property
    def is_choice(self) -> bool:
        """Its result is one of the penalties offered."""
        return self.results == ("lam",)

    @property
    def follows_from_fits(self) -> bool:
        """Its result is made of fits at given penalties, and needs no hat matrix."""
        results = ("coef", "predictions", "fitted", "residuals", "MSE")
        return bool(self.penalty) and self.results[0] in results

    @property
    def may_return_intercept(self) -> bool:
        return "intercept" in self.results

    @cached_property
    def laws(self) -> dict[str, Law]:
        """By claim: the contract, then the identities."""
        laws = [Law(self, run, of_every_call=True) for run in contract.OF_EVERY_CALL]
        laws += [Law(self, run) for run in contract.OF_SEVERAL_CALLS]
        if self.has_one_answer:
            shapes = (*contract.PLAIN_SHAPES, *self.effort.large)
            laws.append(
                Law(self, contract.keeps_its_precision, needs=(contract.IN_FLOAT32,), shapes=shapes)
            )
        return {law.claim: law for law in (*laws, *self.identities)}

    def law(self, *needs: Need, uses: Sequence["Operation"] = ()) -> Callable[[Identity], Identity]:
        """Add an identity. Its function's name is the claim, and its docstring the statement."""

        def register(run: Identity) -> Identity:
            self.identities.append(Law(self, run, needs=needs, uses=tuple(uses)))
            return run

        return register
