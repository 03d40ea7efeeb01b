"""What a SOURCE is, and the data or run that it stands for."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from mlpviz import datasets
from mlpviz.base.errors import MlpvizError, option, unknown
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings, TrainingSettings
from mlpviz.data.dataset import Dataset
from mlpviz.datasets.catalogue import is_random
from mlpviz.experiments.variants import DataMaker
from mlpviz.jobs import link
from mlpviz.jobs.job import Job, is_file
from mlpviz.jobs.recipe import read_recipe
from mlpviz.run.file import load
from mlpviz.run.run import Run

_GENERATOR_SETTINGS = ("samples", "noise", "board")


def has_suffix(source: str, suffix: str) -> bool:
    return not link.is_link(source) and Path(source).suffix.lower() == suffix


def resolved(typed: Job) -> Job:
    """The job with its recipe or link opened, and what was typed laid over that."""
    job = typed
    if len(job.sources) == 1 and has_suffix(job.sources[0], ".toml"):
        job = read_recipe(job.sources[0]).under(job)
    if len(job.sources) == 1 and link.is_link(job.sources[0]):
        job = replace(link.read_link(job.sources[0]).under(job), recipe=job.recipe)
        log.warning(link.NOTICE)
    job.check()
    return job


def data_maker(source: str) -> DataMaker:
    """Gives the source's data for any settings. A table is read once for each choice of columns."""
    if has_suffix(source, ".npz") or has_suffix(source, ".json"):
        raise MlpvizError(
            f"{source} holds a network, and this needs data to train on. Give a table or a "
            f"built-in set, with {option('weights')} to start from saved weights."
        )
    is_built_in = not is_file(source) and source.strip().lower() in datasets.catalogue()
    if not is_built_in and source != "-" and not os.path.exists(source):  # noqa: PTH110
        if any(mark in source for mark in "./"):
            raise MlpvizError(f"There is no file {source}. Check the path.")
        raise unknown("file or built-in set", source, datasets.catalogue())

    @lru_cache(maxsize=9)
    def read(chosen: DataSettings, seed: int) -> Dataset:
        if is_built_in:
            return datasets.load(source, seed, **chosen.given())
        from mlpviz.data.table import read_table

        for name in chosen.given().keys() & _GENERATOR_SETTINGS:
            raise MlpvizError(f"{option(name)} shapes built-in sets, not tables. Drop it.")
        return read_table(source, **chosen.given())

    def make(settings: Mapping[str, Any]) -> Dataset:
        chosen = DataSettings.among({**settings, "holdout": None})
        seed, share = TrainingSettings.among(settings).seed, DataSettings.among(settings).holdout
        data = read(chosen, seed if is_built_in and is_random(source) else 0)
        return data.with_holdout(share, seed) if share else data

    return make


def saved_run(source: str, job: Job) -> Run:
    """A run file, thinned as asked. Settings that would need retraining are refused."""
    for name in (*job.part(DataSettings), *job.part(TrainingSettings)):
        if name not in ("every", "frames"):
            raise MlpvizError(
                f"{source} is a finished run, so {option(name)} cannot change it. "
                "Drop that, or train again from the data."
            )
    asked = TrainingSettings.among(job.settings)
    return load(source).thinned(asked.every, asked.frames)
