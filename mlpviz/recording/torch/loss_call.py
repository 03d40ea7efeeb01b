"""See how a PyTorch loop turns the model's output into a loss, without changing any result."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from mlpviz.findings.evidence import LossFacts
from mlpviz.findings.mistakes import is_broadcast

# What each function expects as its predictions. The last three are for losses written by hand.
_WANTS = {
    "cross_entropy": "logits",
    "binary_cross_entropy_with_logits": "logits",
    "nll_loss": "log-probabilities",
    "binary_cross_entropy": "probabilities",
    **dict.fromkeys(["mse_loss", "l1_loss", "smooth_l1_loss", "huber_loss"], "values"),
    **dict.fromkeys(["sub", "__rsub__"], "values"),
    "mul": "",
}
_BY_HAND = ("sub", "__rsub__", "mul")
_ACTIVATIONS = {"Relu", "Tanh", "Sigmoid", "Softmax", "LogSoftmax", "Log"}
_KEEP_VALUES = {"View", "UnsafeView", "Squeeze", "Unsqueeze", "Select", "Slice", "Clone", "ToCopy"}
_PROBE = torch.empty(0)


class _ThreadModes(threading.local):
    """The modes that this thread has entered, in order. PyTorch has a stack for each thread."""

    def __init__(self) -> None:
        self.entered: list[LossCall] = []


_THREAD = _ThreadModes()


def node_name(node: Any) -> str:
    """As in "Relu", for a node of the autograd graph."""
    return str(node.name()).partition("Backward")[0] if node else ""


class Pairing(NamedTuple):
    """A call that combined something from the model with a tensor from outside it."""

    name: str
    predictions: Tensor
    targets: Tensor
    node: Any  # Of its result.
    reduction: str


class LossCall(TorchFunctionMode):
    """A mode that is on from a forward pass until the step is over.

    After `backward`, `facts` describe the loss, and `targets` are those of the latest pass's rows.
    """

    def __init__(self) -> None:
        super().__init__()
        self.backward_calls = 0
        self.facts: LossFacts | None = None
        self.targets: Tensor | None = None
        self._pairings: list[Pairing] = []
        self._layer: tuple[Any, int] = None, 0  # The latest layer's node, and its width.
        self._has_answered, self._entry = False, ExitStack()
        self._entered: list[LossCall] = []  # The list of the thread that last entered this mode.

    def after_layer(self, output: Tensor) -> None:
        """Only what is done after the last layer can be the loss."""
        if output.grad_fn:
            self._pairings.clear()
            width = math.prod(output.shape[1:] or output.shape)
            self._layer, self.targets = (output.grad_fn, width), None
        self._enter()

    def resume(self) -> None:
        """After a call of the recorder, which may stand between the forward and backward passes."""
        if self._layer[0] and not self.backward_calls:
            self._enter()

    def _enter(self) -> None:
        if self not in self._entered:
            self._entered, self._entry = _THREAD.entered, ExitStack()
            self._entered.append(self)
            self._entry.enter_context(self)

    def leave(self) -> None:
        """Remove this mode.

        PyTorch can only remove the newest mode. So any newer modes of other recorders are removed
        first, and put back afterwards.
        """
        if self in self._entered:
            is_own_thread = self._entered is _THREAD.entered
            later = self._entered[self._entered.index(self) + 1 :] if is_own_thread else []
            for own in [*reversed(later), self]:
                own._exit()
            for own in later:
                own._enter()

    def _exit(self) -> None:
        if self in self._entered:  # The garbage collector may have just removed it.
            self._entered.remove(self)
            # PyTorch keeps modes for each thread, and drops those entered during a backward pass.
            self._has_answered = False
            torch.numel(_PROBE)
            if self._has_answered and self._entered is _THREAD.entered:
                self._entry.close()

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if torch.compiler.is_compiling():
            return func(*args, **kwargs)
        self._has_answered, name = True, getattr(func, "__name__", "")
        if name == "backward" and args:
            self._read_graph(args[0][0] if isinstance(args[0], tuple | list) else args[0])
        result = func(*args, **kwargs)
        if name in _WANTS and len(args) > 1 and all(isinstance(own, Tensor) for own in args[:2]):
            predictions, targets = sorted(args[:2], key=lambda own: not own.requires_grad)
            if predictions.grad_fn and targets.ndim and not targets.requires_grad:
                reduction = kwargs.get("reduction", "mean")
                self._pairings.append(
                    Pairing(name, predictions, targets, result.grad_fn, reduction)
                )
        return result

    def _read_graph(self, loss: Any) -> None:
        self.backward_calls += 1
        nodes = _graph(getattr(loss, "grad_fn", None))
        used = [own for own in self._pairings if own.node in nodes and _is_loss(own)]
        self._pairings.clear()
        if not used:
            return
        name, predictions, targets, _, reduction = min(used, key=lambda own: own.name in _BY_HAND)
        (layer, width), ending = self._layer, list[str]()
        node: Any = predictions.grad_fn
        while node is not layer and (step := node_name(node)) in _ACTIVATIONS | _KEEP_VALUES:
            ending[:0] = [step.replace("LogS", "log_s").lower()] if step in _ACTIVATIONS else []
            node = node.next_functions[0][0]
        takes_classes = name in ("cross_entropy", "nll_loss")
        steps = set(map(node_name, nodes - _graph(predictions.grad_fn)))
        # Cross-entropy can be written by hand, with nll_loss as one of its parts.
        is_part = name == "nll_loss" and (reduction == "none" or steps & {"Exp", "Logsumexp"})
        is_summed = "Sum" in steps and not steps & {"Mean", "Div"}
        self.facts = LossFacts(
            name,
            "" if is_part else _WANTS[name],
            tuple(ending) or (("linear",) if node is layer else ()),
            width if node is layer else 0,
            () if takes_classes else (tuple(predictions.shape), tuple(targets.shape)),
            is_summed if name in _BY_HAND or reduction == "none" else reduction == "sum",
            (float(targets.min()), float(targets.max())),
        )
        if name != "mul" and layer in _graph(predictions.grad_fn):
            self.targets = targets.detach().clone()


def _is_loss(call: Pairing) -> bool:
    """A product may be a mask or a weight, so it counts only where its shapes are wrong."""
    first, second = call.predictions.shape, call.targets.shape
    if call.name not in _BY_HAND:
        return bool(call.targets.numel())
    return is_broadcast(first, second) or (
        call.name != "mul" and first == second and 0 not in first
    )


def _graph(root: Any) -> set[Any]:
    """All the nodes through which a gradient would flow from this one."""
    found, waiting = set(), [root]
    while waiting:
        if (node := waiting.pop()) is not None and node not in found:
            found.add(node)
            waiting += [earlier for earlier, _ in node.next_functions]
    return found
