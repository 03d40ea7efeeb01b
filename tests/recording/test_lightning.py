import lightning
import numpy as np
import pytest
import pytorch_lightning
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import mlpviz as mv
from tests.recording import models
from tests.recording.models import assert_close, predictions

DATA = models.blobs()
ROWS = TensorDataset(models.tensor(DATA.X), torch.tensor(DATA.y))


def module(package=lightning, forward=True):
    class Module(package.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = models.sequential(5, nn.BatchNorm1d(5), nn.ReLU(), nn.Dropout(0.2), 3)

        def training_step(self, batch, number):
            return nn.functional.cross_entropy(self.net(batch[0]), batch[1])

        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), lr=0.03)

    if forward:
        Module.forward = lambda self, x: self.net(x)
    return Module()


def fit(model, *callbacks, package=lightning, **limits):
    quiet = dict.fromkeys(
        ["logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"], False
    )
    trainer = package.Trainer(accelerator="cpu", callbacks=list(callbacks), **quiet, **limits)
    trainer.fit(model, DataLoader(ROWS, batch_size=24, shuffle=True))
    return trainer


@pytest.mark.parametrize("package", [lightning, pytorch_lightning])
@pytest.mark.parametrize("forward", [True, False])
def test_fit_is_filmed_from_epoch_0_and_trains_the_same_model(package, forward):
    plain = module(package, forward)
    start = predictions(plain.net, DATA.X)
    fit(plain, package=package, max_epochs=3)
    model, rec = module(package, forward), mv.Recorder(DATA, every=2)
    fit(model, rec.lightning_callback(), package=package, max_epochs=3)
    assert rec.run.epochs == [0, 2, 3]
    torch.testing.assert_close(model.state_dict(), plain.state_dict(), rtol=0, atol=0)
    assert rec.run.networks[0].sizes == [2, 5, 3]
    assert_close(rec.run.networks[0].predict_proba(DATA.X), start)
    assert_close(rec.run.networks[-1].predict_proba(DATA.X), predictions(model.net, DATA.X))


@pytest.mark.parametrize(("every", "epochs"), [(None, np.arange(7) / 4), (1, [0, 1, 1.5])])
def test_a_fit_that_ends_inside_an_epoch_says_so(every, epochs):
    rec = mv.Recorder(DATA, every=every)
    fit(module(), rec.lightning_callback(), max_steps=6)
    assert rec.run.epochs == list(epochs)


def test_later_fits_count_on():
    model, rec = module(), mv.Recorder(DATA, every=1)
    fit(model, rec.lightning_callback(), max_epochs=2)
    trainer = fit(model, rec.lightning_callback(), max_epochs=1)
    trainer.fit_loop.max_epochs = 2
    trainer.fit(model, DataLoader(ROWS, batch_size=24))
    assert rec.run.epochs == [0, 1, 2, 3, 4]
