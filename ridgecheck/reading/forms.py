"""The shapes and types in which code may want its input."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from ridgecheck.errors import UsageError

NEVER = "(?!)"  # a pattern for a container that is tried last, whatever the annotation
MEANS = "X.mean(axis=0)"
SPREADS = "X.std(axis=0)", "X.std(axis=0, ddof=1)"


class Container(NamedTuple):
    """Each template is source text, in which {} is a NumPy array."""

    matrix: str = "{}"
    module: str = ""
    annotated: str = "ndarray"  # how an annotation asks for it
    vector: str = ""  # if that differs


class Form(NamedTuple):
    container: Container = Container()
    y_as: str = ""  # "column" or "row"; otherwise as it comes
    in_columns: bool = False  # each sample is a column
    ones: str = ""  # "first" or "last": where the caller puts a column of ones
    copies: bool = False  # it has leave to overwrite its input
    as_kernel: bool = False  # in place of rows, it takes their products with the training rows
    holds_penalty: bool = False  # penalties in an array go in the container too
    centres: bool = False  # the caller takes the mean off each column
    spreads: str = ""  # and then divides by these

    def with_ones(self, name: str) -> str:
        ones = f"np.ones(len({name}))"
        text = {"first": f"np.c_[{ones}, {name}]", "last": f"np.c_[{name}, {ones}]"}
        return text.get(self.ones, name)

    def rows(self, name: str) -> str:
        if self.as_kernel:
            return self.matrix(f"X @ {name}.T" if self.in_columns else f"{name} @ X.T")
        if self.centres:
            name = f"({name} - {MEANS})"
            name = f"({name} / {self.spreads})" if self.spreads else name
        rows = self.with_ones(name) + ".copy()" * (self.copies and not self.ones)
        return self.matrix(rows + ".T" * self.in_columns)

    def response(self, name: str) -> str:
        text = name + ".copy()" * self.copies
        if not self.y_as:
            return self.vector(text)
        text += f".reshape(len({name}), -1)" + ".T" * (self.y_as == "row")
        return self.matrix(text)

    def matrix(self, text: str) -> str:
        return _filled(self.container.matrix, text)

    def vector(self, text: str) -> str:
        return _filled(self.container.vector or self.container.matrix, text)


def _filled(template: str, text: str) -> str:
    needs_brackets = template.startswith("{}.") and re.search(" [@*] ", text)
    return template.format(f"({text})" if needs_brackets else text)


def torch_tensors(device: str | None, single: bool) -> Container:
    moves = ".float()" * single + (f".to({device!r})" if device else "")
    return Container("torch.from_numpy({})" + moves, "torch", "[Tt]ensor")


def containers(device: str | None, precision: str | None) -> list[Container]:
    """Tensors only of libraries that the candidate has loaded."""
    platform, _, number = (device or "").partition(":")
    if device and not re.fullmatch(r"\w+(:\d+)?", device):
        raise UsageError(f"--device takes a name such as cpu, cuda or cuda:1; got {device!r}.")
    on_jax = f"jax.device_put({{}}, jax.devices({platform!r})[{number or 0}])"
    singles = {"float32": [True], "float64": [False]}.get(precision or "", [False, True])
    tensors = [
        *(torch_tensors(device, single) for single in singles),
        Container(on_jax if device else "jax.numpy.asarray({})", "jax", "jax|jnp"),
        Container("cupy.asarray({})", "cupy", r"cupy|cp\."),
    ]
    others = [
        Container(),
        Container("np.asmatrix({})", annotated="matrix", vector="{}"),
        Container("{}.tolist()", annotated="[Ll]ist|Sequence"),
        Container("pandas.DataFrame({})", "pandas", "DataFrame", "pandas.Series({})"),
        Container("scipy.sparse.csr_array({})", "scipy.sparse", NEVER, "{}"),
        Container(f"{tensors[0].matrix}[None]", "torch", NEVER),  # a batch of one problem
    ]
    ordered = tensors + others if device else others[:1] + tensors + others[1:]
    absent = {each.module for each in tensors} - sys.modules.keys()
    return [each for each in ordered if each.module not in absent]


def shapes(container: Container, copies: bool) -> Iterator[Form]:
    """From the most usual."""
    plain = Form(container, copies=copies)
    yield plain
    yield plain._replace(y_as="column")
    for y_as in ("", "row", "column"):
        yield plain._replace(y_as=y_as, in_columns=True)
    yield plain._replace(y_as="row")
