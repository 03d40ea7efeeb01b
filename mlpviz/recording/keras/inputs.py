"""Share the Dataset's columns among the inputs of a Keras model."""

from collections.abc import Callable
from functools import partial
from typing import Any

import keras

from mlpviz.base.arrays import Array
from mlpviz.base.errors import MlpvizError, listing
from mlpviz.data.dataset import Dataset
from mlpviz.recording.data_frames import original_column
from mlpviz.recording.rows import InputFormSearch, integer_shapes, row_shapes

# A function that turns rows into the argument of a model: a tensor, or a list or dict of tensors.
InputMaker = Callable[[Array], Any]

_WRAP = "record a function that calls the model, as in rec(epoch, lambda X: model(...))."
_REMEDY = f"Give the Dataset one column for each number that the model takes. Or {_WRAP}"


def input_search(model: Any, data: Dataset) -> InputFormSearch[InputMaker]:
    """The search for the way in which this model takes rows."""
    integers = [partial(_one_tensor, shape, "int32") for shape in integer_shapes(data)]
    return InputFormSearch(_input_makers(model, data), _REMEDY, integer_forms=integers)


def _one_tensor(shape: tuple[int, ...], dtype: str, X: Array) -> Any:
    return keras.ops.convert_to_tensor(X.reshape(len(X), *shape), dtype)


def _input_makers(model: Any, data: Dataset) -> list[InputMaker]:
    """The ways in which this model may take rows, with the most likely first."""

    def column(name: str, shape: tuple[int, ...], dtype: str, X: Array) -> Any:
        values = original_column(X, data.feature_names.index(name), data)
        return keras.ops.convert_to_tensor(values.reshape(len(X), *shape), dtype)

    def every_column(X: Array) -> dict[str, Any]:
        return {name: column(name, (1,), model.dtype, X) for name in data.feature_names}

    declared = getattr(model, "inputs" if isinstance(model, keras.Sequential) else "input", None)
    if declared is None:  # It is a subclass of Model, or is not built yet.
        tensors = (partial(_one_tensor, shape, model.dtype) for shape in row_shapes(data))
        return [*tensors, every_column]

    def packed(parts: list[InputMaker], X: Array) -> Any:
        tensors = [make(X) for make in parts]
        if isinstance(model, keras.Sequential) and len(tensors) == 1:
            return tensors[0]
        return keras.tree.pack_sequence_as(declared, tensors)

    inputs = keras.tree.flatten(declared)
    if len(inputs) == 1:
        own = tuple(inputs[0].shape[1:])
        shapes = row_shapes(data) if None in own else [own]
        return [partial(packed, [partial(_one_tensor, shape, inputs[0].dtype)]) for shape in shapes]

    # In a dict, the keys name the inputs. In a list, the Input layers do.
    is_flat_dict = isinstance(declared, dict) and len(declared) == len(inputs)
    keys = {id(tensor): key for key, tensor in declared.items()} if is_flat_dict else {}
    names = [keys.get(id(tensor), tensor.name) for tensor in inputs]
    takes_single_numbers = all(set(tensor.shape[1:]) <= {1} for tensor in inputs)
    if not (takes_single_numbers and set(names) <= set(data.feature_names)):
        raise MlpvizError(
            f"The model has the inputs {listing(names)}, and it is not clear which columns each "
            f"one takes. If each takes one column, give the Dataset those feature_names. "
            f"Otherwise, {_WRAP}"
        )
    parts: list[InputMaker] = [
        partial(column, name, tuple(tensor.shape[1:]), tensor.dtype)
        for name, tensor in zip(names, inputs, strict=True)
    ]
    return [partial(packed, parts)]
