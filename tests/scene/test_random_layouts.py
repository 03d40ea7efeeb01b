"""Random panels, sizes and long names. No text may overlap other text or leave the figure."""

import os
import random
from functools import cache

import numpy as np
import pytest

import mlpviz as mv
from tests.drawing import assert_text_is_legible, blobs

# For a longer search, set LAYOUT_SEEDS to a larger number.
SEEDS = range(int(os.environ.get("LAYOUT_SEEDS", 60)))
SIZES = [(400, 300), (400, 400), (1200, 400), (640, 900), "square", "blog", "slide", "phone"]
FEATURES = ["Length of the upper ridge of the bill (mm)", "Body mass when it was caught (g)"]
FEATURES += ["Length of the left flipper (mm)", "Isotope ratio of the blood (per mille)"]
CLASSES = ["Adelie penguin (Pygoscelis adeliae)", "Chinstrap penguin (Pygoscelis antarctica)"]
CLASSES += ["Gentoo penguin (Pygoscelis papua)"]
LABEL = "Species of the bird, as the expedition wrote it down"
TITLE = "How a small network learns to tell the penguins of three islands apart"
PANELS = ["decision", "neurons", "neuron-1-2", "hidden-space", "diagram", "loss", "data", "sum"]
PANELS += ["partition", "surface", "activations", "gradients", "landscape", "metric-loss"]


@cache
def trained(features, classes, hidden):
    """A run with long names and large numbers. With no classes, it is a regression."""
    X, y = blobs(classes or 3, 90)
    X = np.column_stack([X, X[:, ::-1] + np.random.default_rng(1).normal(0, 1, X.shape)])
    targets = np.array(CLASSES)[y] if classes else 40_000 * np.sin(2 * X[:, 0])
    X = (X * (5, 900, 12, 0.001) + (44, 4200, 200, 0))[:, :features]
    data = mv.Dataset(X, targets, feature_names=FEATURES[:features], label_name=LABEL)
    settings = {"hidden": hidden, "activation": "relu", "epochs": 12, "frames": 3}
    return mv.train(data.with_holdout(0.2) if features % 2 else data, **settings)


def random_scene(rng):
    shape = rng.choice([1, 2, 2, 4]), rng.choice([0, 2, 3])
    run = trained(*shape, rng.choice([(3,), (9,), (4, 3)]))
    size = rng.choice([*SIZES, (rng.randrange(400, 1500), rng.randrange(300, 1100))])
    settings = {"size": size, "title": rng.choice([None, None, TITLE, ""])}
    kind = rng.choice(["default", "panels", "panels", "panels", "compare", "other"])
    if kind == "other":
        film = rng.choice(["morph", "build_up", "step"])
        return (
            mv.step(run, **settings)
            if film == "step"
            else mv.Scene(run, **settings, **{film: True})
        )
    if kind == "compare":
        others = {"A deeper network with two small layers": trained(*shape, (4, 3))}
        others |= {"A wider one": trained(*shape, (9,))} if rng.random() < 0.5 else {}
        return mv.compare({"The network that we tried first": run} | others, **settings)
    # A small figure cannot hold many panels.
    area = np.prod(size) if isinstance(size, tuple) else 10**6
    choices = PANELS + (["confusion"] if shape[1] else [])
    panels = rng.sample(choices, rng.randint(1, min(area // 100_000 + 1, 5)))
    return mv.Scene(run, panels=panels if kind == "panels" else None, **settings)


@pytest.mark.parametrize("seed", SEEDS)
def test_no_text_overlaps_or_leaves_the_figure(seed):
    rng = random.Random(seed)
    for _ in range(20):
        try:
            scene = random_scene(rng)
        except mv.MlpvizError:  # Some panels do not suit some runs.
            continue
        assert_text_is_legible(
            scene.figure(at_epoch=rng.choice([None, scene.epochs[len(scene) // 2]]))
        )
        return
    pytest.fail("Every scene was refused.")
