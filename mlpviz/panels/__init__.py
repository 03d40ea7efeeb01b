"""The panels of a figure. Each mounts once on its slot, then updates its artists for each frame."""

from mlpviz.panels.activations import Activations
from mlpviz.panels.base import BasePanel, Panel
from mlpviz.panels.confusion import Confusion
from mlpviz.panels.data import Data
from mlpviz.panels.decision import Decision
from mlpviz.panels.diagram import Diagram
from mlpviz.panels.gradients import GradientSizes
from mlpviz.panels.hidden_space import HiddenSpace
from mlpviz.panels.landscape import Landscape
from mlpviz.panels.loss import Loss
from mlpviz.panels.metric import Metric
from mlpviz.panels.neuron import Neuron
from mlpviz.panels.neurons import Neurons
from mlpviz.panels.partition import Partition
from mlpviz.panels.samples import Samples
from mlpviz.panels.sum import Sum
from mlpviz.panels.surface import Surface
from mlpviz.panels.view import Frame, View
from mlpviz.style.slot import Slot

__all__ = [
    "Activations",
    "BasePanel",
    "Confusion",
    "Data",
    "Decision",
    "Diagram",
    "Frame",
    "GradientSizes",
    "HiddenSpace",
    "Landscape",
    "Loss",
    "Metric",
    "Neuron",
    "Neurons",
    "Panel",
    "Partition",
    "Samples",
    "Slot",
    "Sum",
    "Surface",
    "View",
]
