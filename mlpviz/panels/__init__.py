"""The panels of a figure. Each mounts once on its slot, then updates its artists for each frame."""

from mlpviz.look.slot import Slot
from mlpviz.panels.confusion import Confusion
from mlpviz.panels.decision import Data, Decision, Partition
from mlpviz.panels.diagram import Diagram
from mlpviz.panels.frame import Frame
from mlpviz.panels.hidden_space import HiddenSpace
from mlpviz.panels.loss import Loss
from mlpviz.panels.neuron import Neuron
from mlpviz.panels.neurons import Neurons
from mlpviz.panels.panel import Panel
from mlpviz.panels.samples import Samples
from mlpviz.panels.view import View

__all__ = [
    "Confusion",
    "Data",
    "Decision",
    "Diagram",
    "Frame",
    "HiddenSpace",
    "Loss",
    "Neuron",
    "Neurons",
    "Panel",
    "Partition",
    "Samples",
    "Slot",
    "View",
]
