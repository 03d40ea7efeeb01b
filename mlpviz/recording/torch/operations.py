"""Read one PyTorch operation: a dense layer, a scaling, or a change of shape."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from mlpviz.base.arrays import Array
from mlpviz.recording.chain import Chain

# Names without their underscores, so that `add` also stands for `add_` and `__add__`.
DENSE = frozenset({"linear", "matmul", "mm", "addmm"})
_ARITHMETIC = ("add", "sub", "subtract", "mul", "multiply", "div", "divide", "truediv")
SCALINGS = frozenset(
    {"neg", "batch_norm", *(side + name for name in _ARITHMETIC for side in ("", "r", "i"))}
    - {"rdiv", "rtruediv"}
)
_PLAIN = frozenset({bool, int, float, str, type(None)})
_CASTS = frozenset({"float", "double", "half", "bfloat16", "to", "type", "type_as"})
_MOVES = _CASTS | {
    *("view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze", "getitem"),
    *("contiguous", "clone", "detach", "cpu", "cuda"),
}


class Operation(NamedTuple):
    """One call of a PyTorch function, with its result."""

    name: str
    func: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Tensor

    @property
    def is_cast(self) -> bool:
        return self.name in _CASTS

    def tensors(self) -> list[Tensor]:
        found = []
        for given in (*self.args, *self.kwargs.values()):
            if isinstance(given, Tensor):
                found.append(given)
            elif isinstance(given, list | tuple):
                found += [part for part in given if isinstance(part, Tensor)]
        return found

    def plain_call(self) -> tuple[Any, ...] | None:
        """What is done to the first argument, if all the others are plain numbers and flags."""
        others = (*self.args[1:], *self.kwargs.values())
        if not self.args or not _PLAIN.issuperset(map(type, others)):
            return None
        return self.func, *others, *self.kwargs

    def only_moves(self, tensor: Tensor) -> bool:
        """Whether the result has this operand's values, row for row."""
        if "dropout" in self.name:
            return not self.kwargs.get("training", self.args[2] if len(self.args) > 2 else True)
        return (
            self.name in _MOVES
            and self.result.numel() == tensor.numel()
            and self.result.shape[:1] == tensor.shape[:1]
            and self.result.is_floating_point() >= tensor.is_floating_point()
        )

    def dense_parts(self) -> tuple[Tensor, Tensor, Tensor | None]:
        """The inputs, the weights and the bias."""
        if self.name == "linear":
            named = dict(zip(("input", "weight", "bias"), self.args, strict=False)) | self.kwargs
            return named["input"], named["weight"], named.get("bias")
        parts = self.tensors()
        return (parts[1], parts[2], parts[0]) if self.name == "addmm" else (*parts[:2], None)  # type: ignore[return-value]

    def dense_numbers(self, weights: Tensor, bias: Tensor | None) -> tuple[Array, Array | None]:
        matrix = tensor_numbers(weights).T if self.name == "linear" else tensor_numbers(weights)
        return matrix.reshape(len(matrix), -1), None if bias is None else tensor_numbers(
            bias
        ).reshape(-1)

    def scaling(self, tensor: Tensor) -> tuple[Array, Array] | None:
        """Each unit's gain and shift, read off a row of zeros and a row of ones."""
        if "div" in self.name and self.args[0] is not tensor:
            return None
        if self.name == "batch_norm" and self.kwargs.get("training", True):
            return None
        probe = torch.zeros(2, *tensor.shape[1:], dtype=torch.float64, device="cpu")
        probe[1] = 1
        rows = self._run_on({id(tensor): probe})
        if rows is None or rows.shape != probe.shape:
            return None
        shift, moved = rows.reshape(2, -1).numpy()
        return moved - shift, shift

    def replayed(self, curves: Mapping[int, Tensor]) -> Tensor | None:
        """The same operation on curves in place of its operands, if it treats all units alike."""
        if self.name in _ACROSS_UNITS or any(
            id(t) not in curves and t.numel() != 1 for t in self.tensors()
        ):
            return None
        # Copies, since the operation may work in place.
        copies = {key: curve.clone() for key, curve in curves.items()}
        shape = next(iter(copies.values())).shape
        result = self._run_on(copies)
        return result if result is not None and result.shape == shape else None

    def _run_on(self, stand_ins: Mapping[int, Tensor]) -> Tensor | None:
        def swapped(given: Any) -> Any:
            if not isinstance(given, Tensor):
                return given
            if id(given) in stand_ins:
                return stand_ins[id(given)]
            return given.detach().cpu().to(torch.float64, copy=True)

        try:
            result = self.func(
                *map(swapped, self.args), **{key: swapped(v) for key, v in self.kwargs.items()}
            )
        except (RuntimeError, TypeError, ValueError, IndexError):
            return None  # It needs the real shape, so it does not act unit by unit.
        return result.cpu() if isinstance(result, Tensor) else None


# On a ramp of one column these would pass for something that they are not.
_ACROSS_UNITS = frozenset(
    {"softmax", "log_softmax", "normalize", "cumsum", "cumprod", "flip", "roll", "getitem", "sort"}
)


def ends_in_softmax(chain: Chain | None) -> bool:
    return chain is not None and bool(chain.layers) and chain.layers[-1].activation == "softmax"


def tensor_numbers(tensor: Tensor) -> Array:
    """A float64 copy, from any device and precision."""
    if tensor.dtype is torch.bfloat16:
        tensor = tensor.float()
    return tensor.numpy(force=True).astype(np.float64)
