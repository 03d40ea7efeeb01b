"""What a SOURCE is, and the data or run that it stands for."""

import os
import re
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from mlpviz import datasets
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.files import expanded, is_file, reading
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings, TrainingSettings
from mlpviz.cli.job import Job
from mlpviz.cli.link import LINK_NOTICE, is_link, read_link
from mlpviz.cli.recipe import read_recipe
from mlpviz.cli.recipe_access import check_reads
from mlpviz.data.dataset import Dataset
from mlpviz.datasets.catalogue import is_known, is_random
from mlpviz.experiments.alignment import thinned_together
from mlpviz.experiments.variants import DataMaker
from mlpviz.network.network import Network
from mlpviz.run.file import holds_other_arrays
from mlpviz.run.run import Run, load
from mlpviz.run.schedule import Schedule

_GENERATOR_SETTINGS = ("samples", "noise", "board", "range")


def has_suffix(source: str, suffix: str) -> bool:
    return not is_link(source) and Path(source).suffix.lower() == suffix


def is_run_file(source: str) -> bool:
    """An .npz may also hold a table's arrays."""
    return has_suffix(source, ".npz") and not holds_other_arrays(source)


def is_weights_file(source: str) -> bool:
    """A .json may also hold a table's records: a list of them, or one on each line."""
    if not (has_suffix(source, ".json") and is_file(source)):
        return has_suffix(source, ".json")
    with reading(source) as stream:
        opening = stream.read(1 << 16).replace(b"\0", b"")
    return not re.match(rb"[\s\x80-\xff]*(?:\[|\{.*\}\s*\n\s*\{)", opening)


def resolved(typed: Job) -> Job:
    """The job with its recipe or link opened, and what was typed laid over that."""
    job = typed
    if len(job.sources) == 1 and has_suffix(job.sources[0], ".toml"):
        job = read_recipe(job.sources[0]).under(job)
        check_reads(job)
    if len(job.sources) == 1 and is_link(job.sources[0]):
        job = replace(read_link(job.sources[0]).under(job), recipe=job.recipe)
        log.warning(LINK_NOTICE)
    if any(has_suffix(source, ".toml") for source in job.sources):
        raise MlpvizError(
            "A recipe is given alone, and cannot be the source of another. To compare recipes, "
            "train each into a run file first."
        )
    job.check_size()
    if has_suffix(str(job.settings.get("weights")), ".npz"):
        raise MlpvizError(
            f"{option('weights')} takes a JSON file. Make one from the run with: "
            f"mlpviz train {job.settings['weights']} -o weights.json"
        )
    return _with_task_of_weights(job)


def _with_task_of_weights(job: Job) -> Job:
    """A table need not be declared a regression if the given weights are those of one."""
    source, weights = job.sources[0], job.training.weights
    if not weights or job.chapters or job.data.task or not is_file(source):
        return job
    if is_run_file(source) or is_weights_file(source) or Network.load(weights).class_count:
        return job
    return replace(job, settings=job.settings | {"task": "regression"})


def data_maker(source: str) -> DataMaker:
    """Gives the source's data for any settings. A table is read once for each choice of columns."""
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

    @lru_cache(maxsize=9)
    def read(chosen: DataSettings, seed: int, uses_marks: bool) -> Dataset:
        if is_built_in:
            return datasets.load(source, seed, **chosen.given())
        from mlpviz.data.table.read import table_data

        for name in chosen.given().keys() & _GENERATOR_SETTINGS:
            raise MlpvizError(
                f"{option(name)} shapes built-in sets and functions, not tables. Drop it."
            )
        if source == "-" and read.cache_info().currsize:
            raise MlpvizError(
                "Standard input can be read only once, and the runs need different columns or "
                "rows of it. Save the table, and give its path."
            )
        return table_data(source, chosen, uses_marks=uses_marks)

    def make(chosen: DataSettings, seed: int) -> Dataset:
        rows_seed = seed if is_built_in and is_random(source) else 0
        data = read(replace(chosen, holdout=None), rows_seed, not chosen.holdout)
        return data.with_holdout(chosen.holdout, seed) if chosen.holdout else data

    return make


def saved_runs(job: Job) -> list[Run]:
    """The job's run files, thinned as asked, and to the same epochs where they can be."""
    _refuse_training(job, "is a finished run", allowed=("every", "frames"))
    asked, runs = job.training, list(map(load, job.sources))
    if len(runs) > 1 and asked.frames and not asked.every:
        return thinned_together(
            runs, Schedule(frames=asked.frames, required=job.output.at_epoch or ())
        )
    return [run.thinned(asked.every, asked.frames) for run in runs]


def saved_network(job: Job) -> Network:
    _refuse_training(job, "holds only weights")
    return Network.load(job.sources[0])


def _refuse_training(job: Job, what: str, allowed: tuple[str, ...] = ()) -> None:
    for name in DataSettings.names() + TrainingSettings.names():
        if name in job.settings and name not in allowed:
            raise MlpvizError(
                f"{job.sources[0]} {what}, so {job.spelled(name)} cannot change it. "
                "Drop that, or train again from the data."
            )


def only_source(job: Job) -> str:
    if len(job.sources) > 1:
        raise MlpvizError("This takes one source. To draw several runs, use mlpviz compare.")
    return job.sources[0]
