"""The record of the layers equals what the user's own step did, and watching changes nothing."""

import copy
import gc
import io
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F
from torch.nn.modules import module as torch_module
from torch.optim.optimizer import _global_optimizer_post_hooks

import mlpviz as mv
from mlpviz.run.summary import summary, summary_text
from tests.drawing import axes_of, words_of
from tests.recording.models import moons, sequential, tensor

DATA = moons()
X, Y = tensor(DATA.X), torch.tensor(DATA.y)


class Residual(nn.Module):
    """Its layers are declared in another order than they run."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.head, self.block = nn.Linear(8, 2), nn.Sequential(nn.LayerNorm(8), nn.Linear(8, 8))
        self.stem, self.norm, self.drop = nn.Linear(2, 8), nn.BatchNorm1d(8), nn.Dropout(0.2)

    def forward(self, x):
        self.first = F.relu(self.norm(self.stem(x)))
        h = self.drop(self.first)
        self.second = h + F.gelu(self.block(h))
        return self.head(self.second)

    def layers(self):
        return [self.stem, self.block[1], self.head]


def rms(layer):
    return layer.weight.grad.double().square().mean().sqrt().item()


def train(model, rec, clears="before", calls="step", by_hand=False, epochs=9, layers=()):
    """Give, for each call's time, the gradients and the updates of the step before it."""
    torch.manual_seed(1)
    optimizer, seen = torch.optim.Adam(model.parameters(), 0.02), {}
    for epoch in range(epochs):
        for number, rows in enumerate(torch.randperm(len(X)).split(25), 1):
            if clears == "before":
                model.zero_grad()
            F.cross_entropy(model(X[rows]), Y[rows]).backward()
            sizes, before = [*map(rms, layers)], [own.weight.detach().clone() for own in layers]
            if calls == "before the update":
                rec(epoch + number / 4, model)
            if by_hand:
                for parameter in model.parameters():
                    parameter.data -= 0.1 * parameter.grad
            else:
                optimizer.step()
            pairs = zip(layers, before, strict=True)
            ratios = [((own.weight.detach() - w).norm() / w.norm()).item() for own, w in pairs]
            seen[epoch + number / 4] = sizes, ratios
            if clears != "before":
                model.zero_grad(set_to_none=clears == "after")
            if calls == "step":
                rec(epoch + number / 4, model)
        if calls == "epoch":
            model.eval()
            model(X)  # A validation pass that forgets no_grad is not the training step.
            model.train()
            rec(epoch + 1, model)
    return seen


@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize("calls", ["step", "epoch", "before the update"])
@pytest.mark.parametrize("clears", ["before", "after", "in place"])
def test_the_gradients_are_those_of_the_last_step_before_each_snapshot(clears, calls, by_hand):
    model, rec = Residual(), mv.Recorder(DATA, every=4)
    rec(0, model)
    seen = train(model, rec, clears, calls, by_hand, 17, model.layers())
    run = rec.run
    assert run.epochs == [0, 4, 8, 12, 16, 17] and not run.findings
    assert run.layers.names == ("stem", "block.1", "head")
    # The first snapshot has the step that began at its weights.
    sizes, ratios = zip(*(seen[epoch or 0.25] for epoch in run.epochs), strict=True)
    np.testing.assert_allclose(run.arrays["gradients"], sizes, rtol=1e-6)
    if calls != "before the update":
        np.testing.assert_allclose(run.layers.updates[:-1], ratios[:-1], rtol=1e-4)


def test_a_first_call_after_the_first_step_reads_the_gradients_that_are_there():
    model, rec = Residual(), mv.Recorder(DATA, every=1)
    seen = train(model, rec, calls="epoch", epochs=3, layers=model.layers())
    wanted = [seen[epoch][0] for epoch in (1, 2, 3)]
    np.testing.assert_allclose(rec.run.arrays["gradients"], wanted, rtol=1e-6)


def test_the_values_are_those_of_the_training_batch():
    model, rec = Residual(), mv.Recorder(DATA, every=1)
    train(model, rec, epochs=3)
    layers = rec.run.layers
    for layer, values in enumerate([model.first, model.second]):
        wanted = np.percentile(values.detach(), range(101), method="nearest")
        assert np.mean(layers.percentiles[-1, layer] == wanted) > 0.95
    assert layers.dead[-1, 0] == (model.first == 0).all(dim=0).float().mean()


def test_convolutions_and_two_optimisers():
    torch.manual_seed(0)
    images, labels = torch.rand(40, 1, 6, 6), torch.arange(40) % 2
    parts = [nn.Conv2d(1, 4, 3), nn.ReLU(inplace=True), nn.MaxPool2d(2), nn.Flatten()]
    model = nn.Sequential(*parts, nn.Linear(16, 2))
    model[0].bias.data[0] = -100
    rec = mv.Recorder(mv.Dataset(images[:, 0].numpy(), labels), every=1)
    optimizers = [torch.optim.SGD(model[n].parameters(), 0.1) for n in (0, 4)]
    for epoch in range(4):
        F.cross_entropy(model(images), labels).backward()
        sizes = [rms(model[0]), rms(model[4])]
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
        rec(epoch, model)
    layers = rec.run.layers
    np.testing.assert_allclose(layers.gradients[-1], sizes, rtol=1e-6)
    assert layers.dead[-1, 0] >= 0.25 and (layers.updates[-1] > 0).all()


def test_training_is_bit_identical():
    def trained(rec):
        model = Residual()
        model.block[1] = nn.utils.parametrizations.spectral_norm(model.block[1])
        train(model, rec)
        return model.state_dict(), torch.get_rng_state()

    watched, plain = trained(mv.Recorder(DATA)), trained(lambda *_: None)
    torch.testing.assert_close(watched, plain, rtol=0, atol=0)


def hooks(model):
    on_tensors = [hook for own in model.parameters() for hook in own._backward_hooks or ()]
    counts = len(torch_module._global_forward_hooks), len(_global_optimizer_post_hooks)
    return *counts, len(on_tensors), torch._C._len_torch_function_stack()


@pytest.mark.parametrize("ending", ["read", "dropped"])
def test_no_hook_is_left_behind(ending):
    gc.collect()
    model, rec = sequential(4, nn.Tanh(), 2), mv.Recorder(DATA, every=0.25)
    train(model, rec, epochs=1)
    model(X)
    assert hooks(model)[:3] == (1, 1, 2)
    if ending == "read":
        assert len(rec.run) == 4
    else:
        del rec
    assert hooks(model) == (0, 0, 0, 0)


def test_a_recorder_leaves_the_modes_of_another_thread_alone():
    def forward():
        model, rec = sequential(4, nn.Tanh(), 2), mv.Recorder(DATA)
        rec(0, model)
        model(X)
        return rec

    modes = torch._C._len_torch_function_stack
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        first, second = (thread.submit(forward).result() for thread in (one, other))
        one.submit(lambda: first.run).result()
        assert [thread.submit(modes).result() for thread in (one, other)] == [0, 1]
        other.submit(lambda: second.run).result()
        assert [thread.submit(modes).result() for thread in (one, other)] == [0, 0]


def test_a_watched_model_pickles_copies_scripts_and_compiles():
    model, rec = sequential(4, nn.Tanh(), 2), mv.Recorder(DATA)
    rec(0, model)
    wanted = model(X)  # This leaves the recorder in the middle of a step.
    assert b"mlpviz" not in pickle.dumps(model)
    torch.save(model, io.BytesIO())
    compiled = torch.compile(model, backend="eager", fullgraph=True)
    for other in (
        copy.deepcopy(model),
        torch.jit.script(model),
        torch.jit.trace(model, X),
        compiled,
    ):
        assert torch.equal(other(X), wanted)
    assert len(rec.run) == 1


def test_a_compiled_model_has_real_gradients_and_says_that_its_values_are_recomputed():
    torch.compiler.reset()
    model, rec = sequential(4, nn.Tanh(), 2), mv.Recorder(DATA, every=1)
    compiled = torch.compile(model, backend="aot_eager", fullgraph=True)
    seen = train(compiled, rec, epochs=2, layers=[model[0], model[2]])
    np.testing.assert_allclose(rec.run.arrays["gradients"][-1], seen[2][0], rtol=1e-6)
    assert "Recomputed" not in mv.Scene(rec.run, panels="gradients").alt
    assert "Recomputed" in mv.Scene(rec.run, panels="activations").alt


@pytest.fixture(scope="module")
def frozen_run(tmp_path_factory):
    model, rec = Residual(), mv.Recorder(DATA, every=2)
    model.block.requires_grad_(False)
    train(model, rec)
    rec.run.save(path := tmp_path_factory.mktemp("runs") / "run.npz")
    return mv.load(path), rec.run, model


def test_the_record_survives_a_file_and_thinning(frozen_run):
    loaded, run, _ = frozen_run
    assert loaded.observations == run.observations == ["requires_grad=False freezes layer block.1."]
    for name in ("gradients", "updates", "frozen", "percentiles"):
        whole = getattr(run.layers, name)
        np.testing.assert_array_equal(
            getattr(loaded.thinned(frames=2).layers, name), whole[[0, -1]]
        )


def test_the_panels_draw_the_record_with_the_users_names(frozen_run):
    run = frozen_run[0]
    figure = mv.Scene(run, panels="gradients,activations", size="slide").figure()
    said = words_of(figure)
    assert all(word in said for word in ("stem", "block.1", "head", "frozen", "Update ÷ weights"))
    for name in ("gradients", "updates"):
        bars = axes_of(figure)[name].collections[0].get_paths()
        tops = [10 ** bars[layer].vertices[:, 1].max() for layer in (0, 2)]
        np.testing.assert_allclose(tops, getattr(run.layers, name)[-1, [0, 2]])
    assert "gradients" not in mv.Scene(run).alt  # The default figure gains no panel.


def test_info_describes_the_model_as_it_is():
    model, rec = sequential(6, nn.BatchNorm1d(6), nn.Tanh(), 2), mv.Recorder(DATA)
    train(model, rec, epochs=1)
    assert "2-6-2: tanh, linear; 44 parameters" in summary_text(rec.run)
    assert summary(rec.run)["network"]["parameters"] == sum(p.numel() for p in model.parameters())


def test_a_logged_array_keeps_the_name_gradients():
    model, rec = sequential(4, nn.Tanh(), 2), mv.Recorder(DATA)
    train(model, lambda *given: rec(*given, gradients=np.ones(7)), epochs=1)
    assert rec.run.arrays["gradients"].shape == (4, 7) and rec.run.layers.gradients.shape == (4, 2)


def test_a_call_before_backward_gets_the_values_of_that_forward_pass():
    model, rec, largest = sequential(8, nn.Tanh(), 2), mv.Recorder(DATA, every=37), []
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    for step in range(112):
        hidden = model[:2](X)
        largest.append(hidden.max().item())
        loss = F.cross_entropy(model[2](hidden), Y)
        rec(step, model)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    np.testing.assert_allclose(rec.run.layers.percentiles[1:, 0, -1], largest[37::37], rtol=1e-6)
