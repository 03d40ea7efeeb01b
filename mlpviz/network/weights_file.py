"""The weights file: JSON with `weights`, `biases`, `activations` and, if derived, `inputs`."""

import json

from mlpviz.base.errors import MlpvizError, unknown
from mlpviz.base.files import PathLike, read_bytes, refuse_other_kind, require_suffix, write_text
from mlpviz.network.inputs import InputMap
from mlpviz.network.network import Network

_REQUIRED = ("weights", "biases", "activations")


def read_weights(path: PathLike) -> Network:
    content = read_bytes(path)
    try:
        return _parse(json.loads(content))
    except MlpvizError as error:
        raise MlpvizError(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        raise MlpvizError(f"{path} is not valid JSON: {error}.") from None


def check_weights_path(path: PathLike) -> None:
    require_suffix(path, ".json", "A weights file")
    refuse_other_kind(path, "a weights file", lambda existing: bool(read_weights(existing)))


def write_weights(network: Network, path: PathLike) -> None:
    check_weights_path(path)
    plain = network.unscaled()
    fields = {
        "weights": [matrix.tolist() for matrix in plain.weights],
        "biases": [bias.tolist() for bias in plain.biases],
        "activations": list(plain.activations),
        "inputs": list(plain.input_map.terms),
    }
    lines = [f'  "{key}": {json.dumps(value)}' for key, value in fields.items() if value]
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def _parse(fields: object) -> Network:
    if isinstance(fields, dict):
        for key in fields.keys() - {*_REQUIRED, "inputs"}:
            raise unknown("key", key, [*_REQUIRED, "inputs"])
    if not (
        isinstance(fields, dict)
        and fields.keys() >= set(_REQUIRED)
        and all(isinstance(value, list) for value in fields.values())
    ):
        raise MlpvizError('Expected an object with the lists "weights", "biases", "activations".')
    terms = [str(term) for term in fields.get("inputs", ())]
    input_map = InputMap.identity(2, terms) if terms else None
    return Network(fields["weights"], fields["biases"], fields["activations"], input_map)
