"""A multilayer perceptron as immutable weights.

Layer l turns the values a of the layer before into sums z = a @ W + b and values a = f(z).
"""

from __future__ import annotations

import copy
import json
import math
from collections.abc import Sequence, Sized
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np

from mlpviz.base import limits, words
from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.files import PathLike, read_bytes, refuse_other_kind, require_suffix, write_text
from mlpviz.base.settings import parsed
from mlpviz.data.coding import Coding
from mlpviz.data.columns import to_numpy
from mlpviz.data.labels import Label, given_classes, target_matrix
from mlpviz.data.task import PerTarget, Regression, Task, task_of_layer
from mlpviz.keywords import LossName
from mlpviz.network import backprop
from mlpviz.network.activations import Activation, activation, sigmoid, softmax
from mlpviz.network.backprop import Gradients, Pass
from mlpviz.network.classes import positions_by_name, reordered_outputs
from mlpviz.network.inputs import InputMap
from mlpviz.network.losses import loss_named
from mlpviz.network.regions import Regions, is_piecewise, linear_regions

_BLOCK_VALUES = 200_000  # Rows go through in blocks that stay in the processor's cache.
MOST_DOUBLES = 100_000  # With more parameters, long work is done in single precision.
MOST_PIECES = 2_000_000
_TRAINABLE_OUTPUTS = ("sigmoid", "softmax", "tanh", "linear")
_MILD_SHIFT = 10  # In deviations. Folding a larger one into the bias would lose digits.
_REQUIRED = ("weights", "biases", "activations")
_OPTIONAL = ("inputs", "features", "classes")


class Network:
    """A multilayer perceptron, as weights that never change.

    One linear output makes a regression. Any other single output scores the second of two classes.
    Several outputs score one class each, unless `task` is that of data with several targets.

    Parameters
    ----------
    weights : list of arrays
        One matrix for each layer, the output layer included, with shape (inputs, neurons).
    biases : list of arrays
        One vector for each layer, with a bias for each neuron.
    activations : list of str
        The name of each layer's activation, such as "tanh", "relu", "step" or "softmax".
    input_map : InputMap, optional
        The scaling and derived inputs in front of the first layer, as in another network's
        `input_map`. By default the weights act on the data as it is.
    task : Task, optional
        What the network predicts, as in a Dataset's `task`. By default the output layer decides.

    Attributes
    ----------
    classes : tuple
        The labels, in the order of the outputs. It is empty for a regression. It is also empty for
        weights that do not name their classes, which then take the classes of any data in order.

    Examples
    --------
    >>> both = mv.Network(weights=[[[1], [1]]], biases=[[-1.5]], activations=["step"])
    >>> both.predict([[0, 1], [1, 1]]).tolist()
    [0, 1]
    """

    classes: tuple[Label, ...] = ()

    def __init__(
        self,
        weights: Sequence[Any],
        biases: Sequence[Any],
        activations: Sequence[str],
        input_map: InputMap | None = None,
        *,
        task: Task | None = None,
    ) -> None:
        listed = all(isinstance(part, Sized) for part in (weights, biases, activations))
        listed = listed and not isinstance(activations, str)
        if not (listed and 0 < len(weights) == len(biases) == len(activations)):
            raise MlpvizError(
                "weights, biases and activations must be lists with one entry for each layer, "
                "the output layer included."
            )
        self.weights = tuple(_frozen(w, "weights", n, 2) for n, w in enumerate(weights, 1))
        self.biases = tuple(_frozen(b, "biases", n, 1) for n, b in enumerate(biases, 1))
        self.activations = tuple(activation(str(name)).name for name in activations)
        self.input_map = input_map or InputMap.identity(len(self.weights[0]))
        self._check_layers()
        output_layer = len(self.biases[-1]), self.activations[-1]
        self.task = task or task_of_layer(*output_layer)
        if not self.task.fits_layer(*output_layer):
            raise task_mismatch(task_of_layer(*output_layer), self.task)

    @property
    def sizes(self) -> list[int]:
        """Units in each layer, from the inputs to the outputs."""
        return [len(self.weights[0]), *(len(bias) for bias in self.biases)]

    @property
    def hidden(self) -> list[int]:
        return self.sizes[1:-1]

    @property
    def features(self) -> int:
        return self.input_map.features

    @property
    def class_count(self) -> int:
        """0 for a regression."""
        return self.task.class_count

    @property
    def is_perceptron(self) -> bool:
        return self.activations == ("step",) and self.sizes[-1] == 1

    @property
    def parameter_count(self) -> int:
        return sum(array.size for array in (*self.weights, *self.biases))

    def flat(self) -> Array:
        """All the parameters in one new vector: each layer's weights, and then its biases."""
        pairs = zip(self.weights, self.biases, strict=True)
        return np.concatenate([part.ravel() for pair in pairs for part in pair])

    def with_layers(self, weights: Sequence[Any], biases: Sequence[Any]) -> Network:
        """The same kind of network for the same task, with other weights and biases."""
        changed = Network(weights, biases, self.activations, self.input_map, task=self.task)
        changed.classes = self.classes
        return changed

    def forward(self, X: Any) -> Pass:
        """Compute what every layer makes of some points.

        Parameters
        ----------
        X : array, list, tensor or data frame
            The points, one in each row, in the units of your data.

        Returns
        -------
        Pass
            Its lists `sums` and `values` have a (rows, neurons) array for each layer, from before
            and after the activation.
        """
        return self.forward_from(0, self.first_sums(self._rows(X)))

    def first_sums(self, rows: Array) -> Array:
        return dense(self.input_map(rows), self.weights[0], self.biases[0])

    def forward_from(self, layer: int, z: Array) -> Pass:
        """Go on from the sums of a layer (counted from 0), in their own precision."""
        sums, values = [z], [activation(self.activations[layer]).value(z)]
        for later in range(layer + 1, len(self.weights)):
            z = dense(values[-1], self.weights[later], self.biases[later])
            sums.append(z)
            values.append(activation(self.activations[later]).value(z))
        return Pass(sums, values)

    def read_out(self, result: Pass) -> Array:
        """(rows, classes) probabilities, or (rows, targets) values for a regression."""
        z, a = result.sums[-1], result.values[-1]
        last = activation(self.activations[-1])
        if self.class_count == 0:
            return a
        if last.name == "softmax":
            return _first_on_tie(a)
        if last.bounds is None:
            share = softmax(a) if a.shape[1] > 1 else sigmoid(z)
        else:
            share = (a - last.bounds[0]) / (last.bounds[1] - last.bounds[0])
        return as_probabilities(share)

    def outputs(self, X: Any) -> Array:
        """`read_out` for any number of rows, in bounded memory."""
        rows = self._rows(X)
        block = max(1024, _BLOCK_VALUES // max(self.sizes))
        blocks = [rows[start : start + block] for start in range(0, max(len(rows), 1), block)]
        if len(blocks) == 1 or not self._gains_from_folding():
            return np.concatenate([self.read_out(self.forward(part)) for part in blocks])
        plain = self.unscaled()
        precision = np.float32 if self.parameter_count > MOST_DOUBLES else np.float64
        first = plain.weights[0].astype(precision), plain.biases[0]
        sums = (dense(part.astype(precision, copy=False), *first) for part in blocks)
        return np.concatenate([self.read_out(self.forward_from(0, z)) for z in sums], dtype=float)

    def predict_proba(self, X: Any) -> Array:
        """Compute the probability of each class.

        Parameters
        ----------
        X : array, list, tensor or data frame
            The points, one in each row, in the units of your data.

        Returns
        -------
        array of shape (rows, classes)
            The probabilities. Each row adds up to 1.
        """
        if self.class_count == 0:
            raise MlpvizError("A regression has no probabilities. Call predict instead.")
        return self.outputs(X)

    def predict(self, X: Any) -> Array:
        """Predict a class, or a value in a regression, for each point.

        Parameters
        ----------
        X : array, list, tensor or data frame
            The points, one in each row, in the units of your data.

        Returns
        -------
        array of shape (rows,)
            The position of each predicted class in `classes`, or the predicted values. With several
            targets, the shape is (rows, targets).
        """
        return decide(self.outputs(X), self.task)

    def gradients(self, X: Any, y: Any, loss: LossName | None = None) -> Gradients:
        """Compute the gradient of the mean loss over some rows.

        Parameters
        ----------
        X : array, list, tensor or data frame
            The points, one in each row, in the units of your data.
        y : array or list
            The position of each row's class, as in `data.y`, or its value in a regression.
        loss : {"cross-entropy", "squared", "half-squared"}, optional
            The loss. The default is cross-entropy for classes, and squared for a regression.

        Returns
        -------
        Gradients
            Its `weights` and `biases` have the same shapes as the network's.
        """
        if self.is_perceptron:
            raise MlpvizError("A step is flat on both sides, so a perceptron has no gradients.")
        inputs = self.input_map(self._rows(X))
        targets, activations = self._targets(y, len(inputs)), self.trained_activations()
        result = backprop.forward(self.weights, self.biases, activations, inputs)
        chosen = loss_named(parsed("loss", loss), self.task)
        delta = chosen.delta(activations[-1], result.sums[-1], result.values[-1], targets)
        return backprop.backward(self.weights, activations, inputs, result, delta / len(inputs))

    def regions(
        self, limits: Sequence[float] | Array, layer: int | None = None, plane: Any = None
    ) -> Regions:
        """Find the exact pieces of a rectangle on which the network is linear.

        The hidden neurons must be relu, leaky_relu or step.

        Parameters
        ----------
        limits : tuple of float
            The left, right, bottom and top of the rectangle, in the units of your data.
        layer : int, optional
            The last hidden layer that cuts the pieces, counted from 1. By default all of them do.
        plane : array of shape (3, features), optional
            With more than two features, the plane to cut, as the rows origin, across and up. The
            place (u, v) stands for the input `origin + u * across + v * up`.

        Returns
        -------
        Regions
            Its `polygons` list the corners of each piece, anticlockwise.
        """
        is_line = self.features == 1 and np.size(limits) == 2
        ends = parsed("limits", [*limits, 0, 1] if is_line else limits)
        depth = len(self.hidden) if layer is None else layer
        known = range(layer is not None, len(self.hidden) + 1)
        if not isinstance(depth, Integral) or depth not in known:
            raise MlpvizError(
                f"There is no hidden layer {layer}: this network has {len(self.hidden)}."
            )
        if not is_piecewise(self.activations[:depth]) or not self.input_map.is_affine:
            raise MlpvizError(
                "Only relu, leaky_relu and step neurons, on inputs that are not derived, have "
                "linear pieces."
            )
        if isinstance(plane, str) or (plane is None and self.features > 2):
            raise MlpvizError(
                f"The network takes {self.features} features. Give the plane to cut, as three "
                "rows: plane=[origin, across, up]."
            )
        plane = np.eye(3, self.features, -1) if plane is None else as_rows(plane, self.features)
        if len(plane) != 3:
            raise MlpvizError(f"plane takes three rows, [origin, across, up]; got {len(plane)}.")
        left, right, bottom, top = ends
        rows = np.array([(1, left, bottom), (1, right, bottom), (1, left, top)]) @ plane
        coding = self.input_map.coding
        if coding and plane[1:, list(map(bool, coding.categories))].any():
            raise MlpvizError(
                "A plane cannot run along a column of categories. Use columns of numbers."
            )
        layers = self.layers_on(rows)[: max(depth, 1)]
        found = linear_regions(layers, self.activations[:depth], ends, MOST_PIECES)
        if found is None:
            raise MlpvizError(
                f"There are over {MOST_PIECES:,} pieces, the limit. Use closer limits, or stop at "
                "an earlier layer."
            )
        return found

    def layers_on(self, rows: Array) -> list[tuple[Array, Array]]:
        """Each layer's weights and biases, for places in a unit square.

        `rows` are the inputs at its corners (0, 0), (1, 0) and (0, 1).
        """
        sums = self.first_sums(rows)
        return [(sums[1:] - sums[0], sums[0]), *zip(self.weights[1:], self.biases[1:], strict=True)]

    def trained_activations(self) -> list[Activation]:
        """Each layer's activation as a loss sees it: plain scores for classes get a softmax."""
        *hidden, last = self.activations
        if self.is_perceptron:
            return [activation("linear")]
        if last not in _TRAINABLE_OUTPUTS:
            raise MlpvizError(
                f"An output layer of {last} cannot be trained. "
                f"Use one of: {', '.join(_TRAINABLE_OUTPUTS)}."
            )
        last = "softmax" if self.class_count and last == "linear" else last
        return [activation(name) for name in (*hidden, last)]

    def with_classes(self, classes: Sequence[Label] | Array) -> Network:
        """Return a copy with labels for its classes.

        Parameters
        ----------
        classes : list
            One label for each class, in the order of the outputs. An empty list removes the labels.
        """
        named = self._naming(given_classes(classes) if len(classes) else ())
        if named.classes and len(named.classes) != self.class_count:
            raise MlpvizError(
                f"The network predicts {words.count(self.class_count, 'class', 'classes')}, but "
                f"classes lists {len(named.classes)}. Give one label for each class."
            )
        return named

    def matched_to(self, classes: Sequence[Label]) -> Network:
        """The network that predicts the same labels, with its outputs in the order of `classes`."""
        if not (self.class_count and classes) or self.classes == tuple(classes):
            return self
        if not self.classes:
            return self._naming(classes) if len(classes) == self.class_count else self
        order = positions_by_name(self.classes, classes)
        last = reordered_outputs(self.weights[-1], self.biases[-1], self.activations[-1], order)
        weights, biases = [*self.weights[:-1], last[0]], [*self.biases[:-1], last[1]]
        return self.with_layers(weights, biases)._naming(classes)

    def without(self, layer: int, unit: int) -> Network:
        """The network with one hidden neuron (both counted from 1) cut off from the next layer."""
        if not (1 <= layer <= len(self.hidden) and 1 <= unit <= self.hidden[layer - 1]):
            raise MlpvizError(
                f"There is no neuron {layer}.{unit}: the hidden layers have "
                f"{', '.join(map(str, self.hidden)) or 'no'} neurons. Count both from 1."
            )
        weights = [matrix.copy() for matrix in self.weights]
        weights[layer][unit - 1] = 0
        return self.with_layers(weights, self.biases)

    def with_outputs_scaled(self, gain: PerTarget, shift: PerTarget) -> Network:
        """The regression that answers gain × this one's answer + shift."""
        if np.all(gain == 1) and np.all(shift == 0):
            return self
        weights = [*self.weights[:-1], self.weights[-1] * gain]
        biases = [*self.biases[:-1], self.biases[-1] * gain + shift]
        return self.with_layers(weights, biases)

    def with_output(self, index: int) -> Network:
        """The regression that gives only one of this one's outputs. It shares the other layers."""
        narrowed, kept = copy.copy(self), slice(index, index + 1)
        narrowed.weights = (*self.weights[:-1], _frozen(self.weights[-1][:, kept], "weights", 0, 2))
        narrowed.biases = (*self.biases[:-1], self.biases[-1][kept])
        narrowed.task = Regression()
        return narrowed

    def unscaled(self) -> Network:
        """Return a network that gives the same answers, with the scaling in its first layer."""
        first = self.weights[0] / self.input_map.scale[:, None]
        return Network(
            [first, *self.weights[1:]],
            [self.biases[0] - self.input_map.center @ first, *self.biases[1:]],
            self.activations,
            InputMap.identity(self.features, self.input_map.terms, self.input_map.coding),
            task=self.task,
        )._naming(self.classes)

    def save(self, path: PathLike) -> None:
        """Write the weights and the classes as JSON. The saved weights need no scaling.

        Parameters
        ----------
        path : str or Path
            The file to write. Its name ends in .json.
        """
        check_weights_path(path)
        write_text(path, self.to_json())

    def to_json(self) -> str:
        """The text of the weights file that `save` writes."""
        plain = self.unscaled()
        fields = {
            "weights": [matrix.tolist() for matrix in plain.weights],
            "biases": [bias.tolist() for bias in plain.biases],
            "activations": list(plain.activations),
            "inputs": list(plain.input_map.terms),
            "features": plain.input_map.coding and plain.input_map.coding.to_fields(),
            "classes": plain.classes,
            "task": self.task.target_count > 1 and self.task.name,
        }
        lines = [f'  "{key}": {json.dumps(value)}' for key, value in fields.items() if value]
        return "{\n" + ",\n".join(lines) + "\n}\n"

    @staticmethod
    def load(path: PathLike) -> Network:
        """Read a network from a weights file.

        Parameters
        ----------
        path : str or Path
            A JSON file, as `save` writes it.
        """
        content = read_bytes(path)
        try:
            return _from_fields(json.loads(content))
        except MlpvizError as error:
            raise MlpvizError(f"{path}: {error}") from None
        except (ValueError, RecursionError) as error:
            raise MlpvizError(f"{path} is not valid JSON: {error}.") from None

    def __repr__(self) -> str:
        shape = "-".join(map(str, self.sizes))
        parameters = words.count(self.parameter_count, "parameter")
        return f"<Network {shape}: {', '.join(self.activations)}; {parameters}>"

    def _naming(self, classes: Sequence[Label]) -> Network:
        """Like `with_classes`, for labels that are already checked."""
        named = copy.copy(self)
        named.classes = tuple(classes)
        return named

    def _rows(self, X: Any) -> Array:
        coding = self.input_map.coding
        return as_rows(coding.numbers(X) if coding else X, self.features)

    def _targets(self, y: Any, rows: int) -> Array:
        if (count := self.task.target_count) > 1:
            return target_matrix(y, rows, [f"y{number}" for number in range(1, count + 1)])
        targets = to_numpy(y).reshape(-1)
        if len(targets) != rows or not rows:
            raise MlpvizError(f"Give one target for each of the {rows:,} rows; got {len(targets)}.")
        allowed = np.arange(self.class_count) if self.class_count else targets
        if targets.dtype.kind not in "biuf" or not np.isin(targets, allowed).all():
            wanted = (
                f"class numbers up to {self.class_count - 1}" if self.class_count else "numbers"
            )
            raise MlpvizError(f"The targets must be {wanted}, as in data.y.")
        return targets.astype(np.float64)

    def _gains_from_folding(self) -> bool:
        """Scaling wide rows costs more than the first layer, into which it can be folded."""
        is_mild = np.abs(self.input_map.center / self.input_map.scale).max() < _MILD_SHIFT
        is_plain = not self.input_map.terms and not self.input_map.has_categories
        return self.features > self.sizes[1] and is_mild and is_plain

    def _check_layers(self) -> None:
        check_size(self.sizes)
        incoming = len(self.input_map.center)
        rows, columns = self.weights[0].shape
        if rows == len(self.biases[0]) != columns:
            incoming = columns  # The matrix seems to be transposed.
        for number, (matrix, bias) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            if matrix.shape != (incoming, len(bias)):
                hint = " Give W.T." if matrix.shape == (len(bias), incoming) else ""
                raise MlpvizError(
                    f"Layer {number} has {words.count(incoming, 'input')} and "
                    f"{words.count(len(bias), 'bias', 'biases')}, so its weights need shape "
                    f"({incoming}, {len(bias)}), one row for each input; got {matrix.shape}.{hint}"
                )
            incoming = len(bias)
        if "clip" in self.activations[:-1]:
            raise MlpvizError("clip fits only an output layer. Try relu.")
        if "softmax" in self.activations[:-1] or (self.activations[-1], incoming) == ("softmax", 1):
            raise MlpvizError("softmax fits only an output layer of two or more. Try sigmoid.")


def dense(a: Array, weights: Array, biases: Array) -> Array:
    """a @ W + b, stored unit by unit: with few units, NumPy is many times faster that way."""
    z: Array = weights.T.astype(a.dtype, copy=False) @ a.T
    z += biases[:, None].astype(a.dtype, copy=False)
    return z.T


def layers_in(flat: Array, sizes: Sequence[int]) -> tuple[tuple[Array, ...], tuple[Array, ...]]:
    """The weights and the biases, as views into a vector in the order of `Network.flat`."""
    blocks, start = [], 0
    for inputs, outputs in pairwise(sizes):
        blocks.append(flat[start : start + (inputs + 1) * outputs].reshape(inputs + 1, outputs))
        start += blocks[-1].size
    return tuple(block[:-1] for block in blocks), tuple(block[-1] for block in blocks)


def task_mismatch(predicted: Task, wanted: Task) -> MlpvizError:
    several = (
        ' for each target. Say so with Network(..., task=data.task), or with "task": "regression" '
        "in a weights file"
    )
    return MlpvizError(
        f"The network predicts {predicted.description}, but the data has {wanted.description}. "
        "Two classes take one sigmoid or step output, more take one output each, and regression "
        f"one linear output{several if wanted.target_count > 1 else ''}."
    )


def check_names(names: Sequence[str], hidden: Sequence[int], outputs: int) -> None:
    if len(names) > sum(hidden) + outputs:
        raise MlpvizError(
            f"{option('neuron_names')} gives {len(names)} names for {sum(hidden) + outputs} "
            "neurons. Name them layer by layer, then the output."
        )


def check_size(sizes: Sequence[int]) -> int:
    """Refuse layers past the limits, or give their number of parameters."""
    limits.LAYERS.check(len(sizes) - 2)
    limits.WIDTH.check(max(sizes[1:]))
    parameters = sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
    limits.PARAMETERS.check(parameters)
    return parameters


def as_probabilities(shares: Array) -> Array:
    """From one column that scores the second class, or one for each that scores it alone."""
    if shares.shape[1] == 1:
        return np.concatenate([1 - shares.T, shares.T]).T
    shares = shares + np.finfo(shares.dtype).tiny  # If no output fires, they tie.
    return _first_on_tie(shares / shares.sum(axis=1, keepdims=True))


def _first_on_tie(shares: Array) -> Array:
    """Break a tie of two outputs as argmax does, by adding a tiny amount to the first."""
    if shares.shape[1] == 2 and (ties := shares[:, 0] == shares[:, 1]).any():
        return np.where(ties[:, None], np.array([0.5 + 2**-24, 0.5 - 2**-24], shares.dtype), shares)
    return shares


def decide(outputs: Array, task: Task | None = None) -> Array:
    """Predictions from outputs. A lone neuron gives a tie to the second class, as a step does.

    Without the `task`, several columns are taken for the chances of classes.
    """
    if task and task.target_count > 1:
        return outputs
    if outputs.shape[1] == 1:
        return outputs[:, 0]
    if outputs.shape[1] == 2:
        return np.asarray(outputs[:, 1] >= outputs[:, 0], dtype=np.int64)
    return np.asarray(outputs.argmax(axis=1))


def top_two(rows: Array) -> tuple[Array, Array]:
    """The largest and second largest of each column of (classes, places)."""
    best, second = np.maximum(rows[0], rows[1]), np.minimum(rows[0], rows[1])
    for row in rows[2:]:
        second = np.maximum(second, np.minimum(best, row))
        best = np.maximum(best, row)
    return best, second


def undecided(probabilities: Array) -> Array:
    """The rows whose two likeliest classes are as close as 50.5% and 49.5%."""
    best, second = top_two(probabilities.T)
    return np.asarray(49.5 * best < 50.5 * second)


def as_rows(X: Any, features: int) -> Array:
    """(rows, features) from a table, a stack of images, one point, or values of one feature."""
    given = to_numpy(X)
    try:
        rows = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError):
        raise MlpvizError("The points are not all numbers. Give only the features.") from None
    if rows.ndim > 2:
        rows = rows.reshape(len(rows), math.prod(rows.shape[1:]))
    elif rows.ndim < 2:
        rows = rows.reshape(-1, features if features == 1 or not rows.size else rows.size)
    if rows.shape[1] != features:
        hint = " If each point is a column, give X.T." if len(rows) == features else ""
        raise MlpvizError(
            f"The network takes {words.count(features, 'feature')}, "
            f"but the points have {rows.shape[1]}.{hint}"
        )
    return rows


def _frozen(values: Any, kind: str, layer: int, dimensions: int) -> Array:
    try:
        array = np.array(to_numpy(values), dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        array = np.empty(0)
    if dimensions == 1 and array.ndim == 2 and 1 in array.shape:
        array = array.reshape(-1)
    if array.ndim != dimensions or not array.size or not np.isfinite(array).all():
        form = "a table with one row for each input" if dimensions == 2 else "a list"
        raise MlpvizError(f"The {kind} of layer {layer} must be {form}, of finite numbers.")
    array.flags.writeable = False
    return array


def check_weights_path(path: PathLike) -> None:
    require_suffix(path, ".json", "A weights file")
    refuse_other_kind(path, "a weights file", lambda existing: bool(Network.load(existing)))


def _from_fields(fields: object) -> Network:
    task = None
    if isinstance(fields, dict):
        fields.pop("comment", None)
        if (task := fields.pop("task", None)) not in (None, Regression.name):
            raise MlpvizError('"task" can only be "regression". For classes, leave it out.')
        if strange := [key for key in fields if key not in (*_REQUIRED, *_OPTIONAL)]:
            raise unknown("key", strange[0], [*_REQUIRED, *_OPTIONAL])
    if not (
        isinstance(fields, dict)
        and fields.keys() >= set(_REQUIRED)
        and all(isinstance(value, list) for value in fields.values())
    ):
        raise MlpvizError('Expected an object with the lists "weights", "biases", "activations".')
    terms = [str(term) for term in fields.get("inputs", ())]
    coding = Coding.from_fields(fields["features"]) if "features" in fields else None
    input_map = InputMap.identity(2, terms, coding) if terms or coding else None
    network = Network(fields["weights"], fields["biases"], fields["activations"], input_map)
    if task:
        layers = network.weights, network.biases, network.activations
        network = Network(*layers, input_map, task=Regression(network.sizes[-1]))
    classes = fields.get("classes", [])
    if not all(isinstance(label, Label) for label in classes):
        raise MlpvizError('"classes" must be a list of labels, as in ["no", "yes"].')
    return network.with_classes(classes)
