from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mlpviz.base.errors import MlpvizError
from mlpviz.base.settings import DECLARED
from mlpviz.cli.job import Job
from mlpviz.cli.link import _KEYS, read_link
from mlpviz.cli.recipe import read_recipe, recipe_text

in_one_folder = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
SITE = "https://playground.tensorflow.org/#"

rates = st.floats(1e-12, 1e20)
widths = st.lists(st.integers(1, 99), max_size=3)
names = st.lists(st.text(min_size=1), min_size=1, max_size=3)
VALUES = {
    "features": names,
    "label": st.text(),
    "hidden": widths,
    "activation": st.sampled_from(["relu", "relu,tanh", ["sine"]]),
    "lr": rates,
    "batch_size": st.just("full") | st.integers(1, 10**6),
    "shuffle": st.booleans(),
    "seed": st.integers(0, 2**53 - 1),
    "size": st.tuples(st.integers(160, 4000), st.integers(160, 4000)) | st.just("blog"),
    "title": st.text(),
    "panels": st.sampled_from(["loss", "decision,loss/neurons", [["loss"], "data"]]),
    "without": st.builds("{}.{}".format, st.integers(1, 9), st.integers(1, 200)),
    "class_names": names | st.dictionaries(st.text(), st.text(), max_size=2),
    "at_epoch": st.lists(st.floats(0, 1e6), min_size=1, max_size=3),
    "max_bytes": st.sampled_from(["2MB", "1.5kb", 12345]),
}
anything = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text() | st.dates() | st.just("1.2"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["lr", "weights", "no-scale", "x"]), inner, max_size=2)
    ),
    max_leaves=4,
)
KEYS = st.sampled_from([*DECLARED, "source", "output", "bundle", "vary", "version", "no-lines"])


def meaning(job):
    return job.sources, job.outputs, job.settings, job.vary


def read(content):
    Path("r.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_recipe("r.toml")


@in_one_folder
@given(
    st.fixed_dictionaries({}, optional=VALUES),
    st.fixed_dictionaries(
        {}, optional={n: st.lists(VALUES[n], min_size=1, max_size=3) for n in ("hidden", "lr")}
    ),
)
def test_a_recipe_reads_back_as_the_job_that_wrote_it(chosen, vary):
    job = Job.of(["moons"], chosen, vary, ["out/a.gif"])
    assert meaning(read(recipe_text(job, Path()))) == meaning(job)


@settings(in_one_folder, max_examples=400)
@given(st.dictionaries(KEYS, anything, min_size=1, max_size=2))
def test_any_values_give_a_job_or_an_error(table):
    with suppress(MlpvizError):
        meaning(read(tomli_w.dumps({"source": "moons"} | table)))


@in_one_folder
@given(st.binary() | st.text())
def test_any_file_gives_a_job_or_an_error(content):
    with suppress(MlpvizError):
        read(content)


@given(st.text(), st.dictionaries(st.sampled_from(list(_KEYS)), st.text() | st.floats().map(str)))
def test_any_link_gives_a_job_or_an_error(text, pairs):
    for link in (text, SITE + text, SITE + urlencode(pairs)):
        with suppress(MlpvizError):
            read_link(link).check_size()


@in_one_folder
@given(widths, rates, st.integers(0, 50), st.text())
def test_a_link_survives_being_saved_as_a_recipe(shape, rate, noise, seed):
    pairs = {"networkShape": ",".join(map(str, shape)), "learningRate": rate, "noise": noise}
    job = read_link(SITE + urlencode(pairs | {"seed": seed}))
    chosen = meaning(job)[2]
    assert (chosen["hidden"], chosen["lr"], chosen["noise"]) == (tuple(shape), rate, noise / 100)
    assert meaning(read(recipe_text(job, Path()))) == meaning(job)
