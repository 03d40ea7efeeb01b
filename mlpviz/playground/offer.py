"""What a playground offers its reader: the controls, their values, and the limits of a browser."""

from collections.abc import Sequence
from typing import Any

from mlpviz.base.errors import unknown
from mlpviz.base.limits import Limit
from mlpviz.base.settings import DECLARED, TrainingSettings, setting_name
from mlpviz.base.words import rounded
from mlpviz.network.inputs import TERMS
from mlpviz.network.network import Network
from mlpviz.run.sequence import SnapshotSequence
from mlpviz.training.plan import make_plan, usual_settings

CONTROLS = (
    "data", "points", "inputs", "hidden", "activation", "weights", "optimizer", "lr", "batch_size",
    "loss", "weight_decay", "l1", "dropout", "shuffle", "speed", "save",
)  # fmt: skip
# So many steps a second, kept between two numbers of epochs. The fastest has no pace.
SPEEDS = {
    "Slow": {"steps": 10, "epochs": (0, 2)},
    "Normal": {"steps": 100, "epochs": (1, 15)},
    "Fast": {"steps": 1000, "epochs": (30, 200)},
    "Fastest": None,
}
_FILM = "or make a film with mlpviz render."
LIMITS = {
    "rows": Limit(10_000, "rows", f"Give a playground a sample of the rows, {_FILM}"),
    "values": Limit(500_000, "values (rows × columns)", f"Give a playground less data, {_FILM}"),
    "layers": Limit(12, "hidden layers", f"Give a playground fewer layers, {_FILM}"),
    "width": Limit(256, "neurons in a layer", f"Give a playground narrower layers, {_FILM}"),
    "parameters": Limit(20_000, "parameters", f"Give a playground a smaller network, {_FILM}"),
    "work": Limit(
        30_000_000,
        "multiplications in a pass (rows × parameters)",
        f"Give a playground fewer rows or neurons, {_FILM}",
    ),
}
_PENALTIES = (0, 0.00001, 0.0001, 0.001, 0.003, 0.01, 0.03, 0.1)
_NUMBERS: dict[str, Sequence[float]] = {
    "lr": (0.00001, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10),
    "batch_size": (1, 4, 10, 32, 100),
    "weight_decay": _PENALTIES,
    "l1": _PENALTIES,
    "dropout": (0, 0.1, 0.2, 0.3, 0.5),
}
_LABELS = {
    "sgd": "SGD",
    "rmsprop": "RMSprop",
    "adam": "Adam",
    "leaky_relu": "leaky ReLU",
    "relu": "ReLU",
    "gelu": "GELU",
    "silu": "SiLU",
    "full": "all rows",
    "True": "shuffled",
    "False": "fixed",
}


def checked_controls(asked: Sequence[str] | None) -> list[str]:
    """Names may be spelled as flags are. "none" leaves only training, rewinding and the probe."""
    names = [setting_name(name.lower()) for name in asked or CONTROLS]
    for name in names:
        if name not in (*CONTROLS, "none"):
            raise unknown("control", name, CONTROLS)
    return [name for name in CONTROLS if name in names]


def check_size(network: Network, rows: int) -> None:
    counts = {
        "rows": rows,
        "values": rows * network.features,
        "layers": len(network.hidden),
        "width": max(network.sizes[1:]),
        "parameters": network.parameter_count,
        "work": rows * network.parameter_count,
    }
    for name, limit in LIMITS.items():
        limit.check(counts[name])


def first_settings(sequence: SnapshotSequence, network: Network) -> dict[str, Any]:
    """The run's own. Where it does not say, those that `train` would choose for its network."""
    names = ("optimizer", "loss", "class_weight", "shuffle", *_NUMBERS)
    own = {name: sequence.settings.get(name) for name in names}
    if network.is_perceptron:  # Only its own rule can train it, whatever it was given with.
        own = own if own["optimizer"] == "perceptron" else {}
        own |= {"optimizer": "perceptron", "loss": None}
    if not sequence.has_data:  # A reader will add only a few rows.
        return usual_settings(network) | {"speed": "Normal"}
    plan = make_plan(sequence.data, TrainingSettings.of(own | {"weights": network, "epochs": 0}))
    return {name: getattr(plan, name) for name in names} | {"speed": "Normal"}


def choices(settings: dict[str, Any]) -> dict[str, list[tuple[Any, str]]]:
    """Each setting's values with their labels. The run's own is always among them."""
    words = {name: declared.metadata["words"] for name, declared in DECLARED.items()}
    values: dict[str, list[Any]] = {
        name: sorted({*usual, settings[name]} - {"full"}) for name, usual in _NUMBERS.items()
    }
    values["batch_size"].append("full")
    values |= {name: words[name] for name in ("activation", "optimizer", "class_weight")}
    values |= {"loss": [*words["loss"], "mistakes"], "shuffle": [True, False]}
    values |= {"inputs": list(TERMS), "speed": list(SPEEDS)}
    return {name: [(value, _label(value)) for value in found] for name, found in values.items()}


def _label(value: object) -> str:
    if isinstance(value, float):
        return rounded(value, 6)
    return _LABELS.get(str(value), str(value))
