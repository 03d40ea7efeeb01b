"""What a source is, and the data or run that it stands for."""

import os
import re
from dataclasses import replace
from functools import lru_cache

from mlpviz import datasets
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.files import expanded, has_suffix, is_file, reading
from mlpviz.base.settings import GENERATOR_SETTINGS, DataSettings, TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.datasets.catalogue import is_known, is_random
from mlpviz.experiments.alignment import thinned_together
from mlpviz.experiments.variants import DataMaker
from mlpviz.network.network import Network
from mlpviz.planning.request import Request
from mlpviz.run.file import holds_other_arrays
from mlpviz.run.run import Run, load
from mlpviz.run.schedule import Schedule

_KEPT = 9  # Versions of one source's data that stay in memory: as many as a comparison has runs.


def is_run_file(source: str | Dataset) -> bool:
    """An .npz may also hold a table's arrays."""
    return isinstance(source, str) and has_suffix(source, ".npz") and not holds_other_arrays(source)


def is_weights_file(source: str | Dataset) -> bool:
    """A .json may also hold a table's records: a list of them, or one on each line."""
    if not (isinstance(source, str) and has_suffix(source, ".json")):
        return False
    if not is_file(source):
        return True
    with reading(source) as stream:
        opening = stream.read(1 << 16).replace(b"\0", b"")
    return not re.match(rb"[\s\x80-\xff]*(?:\[|\{.*\}\s*\n\s*\{)", opening)


def data_maker(source: str | Dataset) -> DataMaker:
    """Gives the source's data for any settings. A table is read once for each choice of columns."""
    if isinstance(source, Dataset):
        return lru_cache(_KEPT)(source.narrowed)
    if is_run_file(source) or is_weights_file(source):
        raise MlpvizError(
            f"{source} holds a network, and this needs data to train on. Give a table or a "
            f"built-in set, with {option('weights')} to start from saved weights."
        )
    is_built_in = not is_file(source) and is_known(source)
    if not is_built_in and source != "-" and not os.path.lexists(expanded(source)):
        if any(mark in source for mark in "./"):
            raise MlpvizError(f"There is no file {source}. Check the path.")
        raise unknown("file or built-in set", source, datasets.catalogue())

    @lru_cache(_KEPT)
    def read(chosen: DataSettings, seed: int, uses_marks: bool) -> Dataset:
        if is_built_in:
            return datasets.load(source, seed, **chosen.given())
        from mlpviz.data.image import image_data, is_image_file

        if is_image_file(source):
            return image_data(source, chosen)
        from mlpviz.data.table.read import table_data

        if misplaced := sorted(chosen.given().keys() & GENERATOR_SETTINGS):
            raise MlpvizError(
                f"{option(misplaced[0])} is for built-in sets, functions or pictures, not tables. "
                "Remove it."
            )
        if source == "-" and read.cache_info().currsize:
            raise MlpvizError(
                "Standard input can be read only once, and the runs need different columns or "
                "rows of it. Save the table, and give its path."
            )
        return table_data(source, chosen, uses_marks=uses_marks)

    @lru_cache(_KEPT)
    def make(chosen: DataSettings, seed: int) -> Dataset:
        rows_seed = seed if is_built_in and is_random(source) else 0
        data = read(replace(chosen, holdout=None), rows_seed, not chosen.holdout)
        return data.with_holdout(chosen.holdout, seed) if chosen.holdout else data

    return make


def saved_runs(request: Request) -> list[Run]:
    """The request's run files, thinned as asked, and to the same epochs where they can be."""
    _refuse_training(request, "is a finished run", allowed=("every", "frames"))
    asked, runs = request.training, list(map(load, request.sources))
    if len(runs) > 1 and asked.frames and not asked.every:
        return thinned_together(
            runs, Schedule(frames=asked.frames, required=request.output.at_epoch or ())
        )
    return [run.thinned(asked.every, asked.frames) for run in runs]


def saved_network(request: Request) -> Network:
    _refuse_training(request, "holds only weights")
    return Network.load(request.sources[0])


def _refuse_training(request: Request, what: str, allowed: tuple[str, ...] = ()) -> None:
    for name in DataSettings.names() + TrainingSettings.names():
        if name in request.settings and name not in allowed:
            raise MlpvizError(
                f"{request.sources[0]} {what}, so {request.spelled(name)} cannot change it. "
                "Remove that, or train again from the data."
            )
