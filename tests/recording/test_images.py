"""Loaders, colour images and convolutional nets."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn
from torch.utils.data import DataLoader, SubsetRandomSampler, TensorDataset

import mlpviz as mv
from tests.drawing import axes_of, words_of

LABELS = torch.arange(45) % 3
# Each class is strong in one colour.
IMAGES = torch.rand(45, 3, 32, 32, generator=torch.Generator().manual_seed(0)) / 2
IMAGES[torch.arange(45), LABELS] += 0.5
ROWS = TensorDataset(IMAGES, LABELS)


def test_a_loader_gives_every_row_once_and_draws_no_random_number():
    generator = torch.Generator().manual_seed(1)
    loader = DataLoader(ROWS, 8, shuffle=True, drop_last=True, generator=generator)
    before = torch.get_rng_state(), generator.get_state()
    data = mv.Dataset(loader, test=DataLoader(ROWS, 4, sampler=SubsetRandomSampler([3, 7])))
    assert all(map(torch.equal, before, (torch.get_rng_state(), generator.get_state())))
    assert_array_equal(data.X, IMAGES.flatten(1))
    assert (data.image_shape, data.test.y.tolist()) == ((3, 32, 32), [0, 1])
    assert len(mv.Recorder(loader).data) == len(mv.Dataset(ROWS)) == 45


def test_a_loader_without_labels_is_refused():
    with pytest.raises(mv.MlpvizError, match="pairs of inputs and labels"):
        mv.Dataset(DataLoader(TensorDataset(IMAGES)))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 3, 1)], ids=["first", "last"])
def test_colours_are_drawn_as_colours_wherever_the_channels_come(order, tmp_path):
    data = mv.Dataset(IMAGES.permute(order), LABELS)
    reds = (
        torch.zeros(1, 3, 32, 32).index_fill(1, torch.tensor([0]), 1).permute(order).reshape(-1, 1)
    )
    net = mv.Network([reds, np.ones((1, 3))], [[0], [0, 0, 0]], ["relu", "softmax"])
    mv.Run(data, [0], [net]).save(tmp_path / "run.npz")
    axes = axes_of(mv.Scene(mv.load(tmp_path / "run.npz"), panels=["samples", "neurons"]).figure())
    wanted = IMAGES[0].permute(1, 2, 0) * 255
    assert_allclose(axes["samples"].images[0].get_array()[..., :3], wanted, atol=1)
    assert axes["neuron-1-1"].images[0].get_array()[5, 5].tolist() == [255, 128, 128, 255]


def test_a_convolutional_net_is_not_titled_by_its_dense_neurons():
    torch.manual_seed(0)
    model = nn.Sequential(
        nn.Conv2d(3, 2, 8, 8), nn.Flatten(), nn.Linear(32, 32), nn.ReLU(), nn.Linear(32, 3)
    )
    scene = mv.Scene(model, data=mv.Dataset(ROWS), panels=["samples", "neurons"])
    assert scene.alt.startswith("A network.")
    assert "Only dense layers are shown" in words_of(scene.figure())
    assert_allclose(
        scene._composition.views[0].frame(0).outputs, model(IMAGES).softmax(1).detach(), atol=1e-6
    )
