"""Choose the adapter for a model. A framework that is not loaded cannot have made it."""

import sys
from typing import Any

from mlpviz.base.arrays import Array
from mlpviz.data.dataset import Dataset
from mlpviz.network.network import Network
from mlpviz.recording.function_model import FunctionModel
from mlpviz.recording.model import Model
from mlpviz.recording.network_model import NetworkModel


def adapt(model: Any, data: Dataset, places: Array) -> Model:
    if isinstance(model, Network):
        return NetworkModel(model)
    # On the torch back end a Keras model is a PyTorch module too, so Keras comes first.
    if "keras" in sys.modules and isinstance(model, sys.modules["keras"].Layer):
        from mlpviz.recording.keras_model import KerasModel

        return KerasModel(model, data)
    if "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module):
        from mlpviz.recording.torch_model import TorchModel

        return TorchModel(model, data)
    if "sklearn.neural_network" in sys.modules:
        from mlpviz.recording.scikit_model import ScikitModel, is_mlp

        if isinstance(model, ScikitModel):  # record_fit makes its own.
            return model
        if is_mlp(model):
            return ScikitModel(model, data)
    return FunctionModel(model, data, places)
