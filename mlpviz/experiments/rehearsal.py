"""Try a figure on the starting weights, so that a bad picture setting costs no training."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from mlpviz.run.run import Run
from mlpviz.training.trainer import Trainer

if TYPE_CHECKING:
    from mlpviz.scene.scene import Scene


def untrained(trainer: Trainer) -> Run:
    return Run(trainer.data, [0], [trainer.plan.start])


def rehearse(subject: Any, picture: Mapping[str, Any]) -> "Scene":
    from mlpviz.scene.scene import Scene

    # Whether a plane is faithful enough for maps depends on what the network will learn.
    scene = Scene(subject, **{**picture, "node_maps": False})
    if picture.get("edge_labels"):
        scene.figure()  # How many edges there are to label depends on the layout.
    return scene
