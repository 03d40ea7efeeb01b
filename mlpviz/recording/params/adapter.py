"""The adapter for a function and the arrays that it uses."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.recording.adapter import Observation, Observer
from mlpviz.recording.params.arguments import applied
from mlpviz.recording.params.arrays import NamedArrays, named_arrays
from mlpviz.recording.params.donation import SafeCopies
from mlpviz.recording.params.wiring import Wiring, WiringSearch
from mlpviz.recording.plain_adapters import FunctionAdapter

_NAMES_OF_ROWS = ("x", "xs", "inputs", "input", "rows", "data", "batch", "features", "points")


class ParamsAdapter:
    """The adapter for a function and its arrays. The `search` is shared by a whole run."""

    framework = "Python"

    def __init__(
        self, model: Any, params: Any, data: Dataset, places: Array, search: WiringSearch
    ) -> None:
        self._given = self._params = params
        self._search, self._copies = search, SafeCopies()
        self._model, self._data, self._places = model, data, places
        self._function = FunctionAdapter(_of_rows(model, params), data, places)
        self._arrays: NamedArrays = {}

    def copy_state(self) -> tuple[NamedArrays, Wiring | None, Any]:
        self._use_safe_params()
        wiring = self._search.found
        return named_arrays(self._params), wiring, None if wiring else self._function.copy_state()

    @contextmanager
    def eval_mode(self, state: Any = None) -> Iterator[Observer | None]:
        self._use_safe_params()
        self._arrays, wiring, earlier = state or (named_arrays(self._params), None, None)
        with self._function.eval_mode(earlier) as observe:
            if observe is None:
                yield None
            else:
                yield partial(self._observe, observe, self._arrays, wiring)

    def has_finite_weights(self) -> bool:
        wiring = self._search.found
        layers = wiring.chain(self._arrays).layers if wiring else ()
        return all(np.isfinite(layer.weights).all() for layer in layers)

    def classes(self) -> list[Any] | None:
        return self._function.classes()

    def _use_safe_params(self) -> None:
        """Work on a copy of any JAX arrays, since the next training step may delete them."""
        if (params := self._copies.of(self._given)) is not self._params:
            self._params, function = params, _of_rows(self._model, params)
            self._function = FunctionAdapter(function, self._data, self._places)

    def _observe(
        self, observe: Observer, arrays: NamedArrays, known: Wiring | None, X: Array, wanted: str
    ) -> Observation:
        """A function cannot go back to copied arrays, so for those the `known` wiring answers."""
        if known and "chain" not in wanted:
            return known.observe(arrays, X, wanted)
        seen = observe(X, "")
        if "chain" not in wanted:
            return seen
        if wiring := self._search.best(arrays, X, seen):
            own = wiring.observe(arrays, X, wanted)
            theirs = seen.outputs.reshape(len(X), -1)[:, -1]
            if not known or np.allclose(own.outputs[:, -1], theirs, 1e-6, 1e-6):
                return seen._replace(ending=own.ending, chain=own.chain)
        return known.observe(arrays, X, wanted) if known else seen


def _of_rows(model: Any, params: Any) -> Any:
    """A function that takes the params as well as the rows gets them, in its own order."""
    if hasattr(model, "apply") and hasattr(model, "init"):  # Flax Linen, or Haiku.
        return applied(model.apply, params)
    if not (inspect.isfunction(inspect.unwrap(model)) or isinstance(model, partial)):
        return model
    needed = [
        name.lower()
        for name, found in inspect.signature(model).parameters.items()
        if found.default is found.empty and found.kind <= found.POSITIONAL_OR_KEYWORD
    ]
    if len(needed) != 2:
        return model
    function: Callable[..., Any] = model
    if needed[0] in _NAMES_OF_ROWS or needed[1].startswith("param"):
        return lambda X: function(X, params)
    return lambda X: function(params, X)
