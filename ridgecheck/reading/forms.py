"""The shapes and types in which code may want its input."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from ridgecheck.errors import UsageError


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

    def rows(self, name: str) -> str:
        ones = f"np.ones(len({name}))"
        text = {"first": f"np.c_[{ones}, {name}]", "last": f"np.c_[{name}, {ones}]"}
        rows = text.get(self.ones, name + ".copy()" * self.copies)
        return self.container.matrix.format(rows + ".T" * self.in_columns)

    def response(self, name: str) -> str:
        text = name + ".copy()" * self.copies
        if not self.y_as:
            return self.vector(text)
        text += f".reshape(len({name}), -1)" + ".T" * (self.y_as == "row")
        return self.container.matrix.format(text)

    def vector(self, text: str) -> str:
        return (self.container.vector or self.container.matrix).format(text)


def torch_tensors(device: str | None, single: bool) -> Container:
    moves = ".float()" * single + (f".to({device!r})" if device else "")
    return Container("torch.from_numpy({})" + moves, "torch", "Tensor")


def containers(device: str | None, precision: str | None) -> list[Container]:
    """Only those of libraries that the candidate has loaded."""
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
    ]
    ordered = tensors + others if device else others[:1] + tensors + others[1:]
    return [each for each in ordered if not each.module or each.module in sys.modules]


def shapes(container: Container, copies: bool) -> Iterator[Form]:
    """From the most usual."""
    plain = Form(container, copies=copies)
    yield plain
    yield plain._replace(y_as="column")
    for y_as in ("", "row", "column"):
        yield plain._replace(y_as=y_as, in_columns=True)
    yield plain._replace(y_as="row")
