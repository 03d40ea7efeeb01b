"""From a recipe's keys, as people type them, to a checked job."""

from typing import Any

from mlpviz.base.errors import MlpvizError, unknown
from mlpviz.base.settings import PATH_SETTINGS, VARIABLE
from mlpviz.experiments.variants import checked_values
from mlpviz.jobs.job import GROUP_OF, Job, checked

VERSION = 1
_KEYS = ["version", "source", "output", "bundle", "vary", *GROUP_OF]
_PLURALS = {"sources": "source", "outputs": "output"}
_NEGATIONS = {f"no_{name}": name for name in GROUP_OF if isinstance(checked(name, None), bool)}


def job_from(table: dict[str, Any]) -> Job:
    version = table.get("version", VERSION)
    # First of all, since a newer recipe may well have keys that are unknown here.
    if str(version) != str(VERSION):
        raise MlpvizError(
            f"This mlpviz reads version {VERSION} recipes, not {version!r}. Upgrade mlpviz."
        )
    fields = _named(table)
    fields.pop("version", None)
    vary = _varied(fields.pop("vary", {}))
    sources, outputs = (_paths(key, fields.pop(key, [])) for key in ("source", "output"))
    if not sources:
        raise MlpvizError('The recipe names no source. Add a line such as source = "moons".')
    for name in ("bundle", *PATH_SETTINGS):
        if not all(map(_is_path, [fields.get(name, "unset"), *vary.get(name, ())])):
            raise MlpvizError(f"{name} must be one path, in quotes.")
    bundle = fields.pop("bundle", None)
    job = Job(sources, fields, vary, outputs, bundle)
    job.check()
    return job


def _named(table: dict[str, Any]) -> dict[str, Any]:
    """Keys may be spelled as flags are: batch-size = 1, no-shuffle = true."""
    fields = {}
    for typed, value in table.items():
        key = typed.lower().replace("-", "_")
        key = _PLURALS.get(key, key)
        if key in _NEGATIONS:
            key = _NEGATIONS[key]
            is_list = isinstance(value, list)
            value = [not checked(key, v) for v in value] if is_list else not checked(key, value)
        if key not in _KEYS:
            if isinstance(value, dict) and value.keys() & _KEYS and not key.startswith("var"):
                raise MlpvizError(f"The only section is [vary]. Remove the line [{typed}].")
            raise unknown("key", typed, _KEYS)
        if key in fields:
            raise MlpvizError(f"{key} is given twice, once as {typed}. Keep one.")
        fields[key] = value
    return fields


def _varied(given: Any) -> dict[str, list[Any]]:
    if not isinstance(given, dict):
        raise MlpvizError("vary must hold a list for each setting, as in vary.lr = [0.01, 0.1].")
    vary = _named(given)
    for name, values in vary.items():
        if name not in VARIABLE or not isinstance(values, list):
            why = "is not a list of values" if name in VARIABLE else "cannot be varied"
            raise MlpvizError(f"{name} stands below [vary], and {why}. Move it above that line.")
        checked_values(name, values)
    return vary


def _paths(key: str, given: Any) -> list[str]:
    paths = given if isinstance(given, list) else [given]
    if not all(map(_is_path, paths)):
        raise MlpvizError(f"{key} must be text in quotes, or a list of such; got {given!r}.")
    return paths


def _is_path(value: Any) -> bool:
    return isinstance(value, str) and value != "" and "\0" not in value
