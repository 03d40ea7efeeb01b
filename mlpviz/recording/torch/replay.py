"""Train a copy of a PyTorch model's weights for a moment, with one setting changed."""

from __future__ import annotations

import copy
import math
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional as F

from mlpviz.base.arrays import Array
from mlpviz.data.columns import deviations
from mlpviz.data.dataset import Dataset
from mlpviz.findings.evidence import LEAST_SKILL, ReplayResult
from mlpviz.findings.remedies import REPLAYED_ROWS, USUAL_REPLAYED
from mlpviz.findings.skill import skill
from mlpviz.network.network import decide
from mlpviz.recording.probabilities import read_as
from mlpviz.recording.torch.adapter import TorchAdapter
from mlpviz.recording.torch.operations import tensor_numbers
from mlpviz.recording.torch.tally import LoopTally
from mlpviz.recording.watching import ModelRows

# In seconds. Steps are counted from an estimate, so that a run always gets the same findings.
# The clock only ends trials that are far slower than that estimate, such as those of convolutions.
_TRIAL, _ALL_TRIALS = 0.45, 2.0
_STEP, _LAYER, _MULTIPLY_ADD = 2e-4, 8e-5, 2e-10
_SCORED_EVERY, _ENOUGH = 50, 0.85  # In steps, and the skill at which a trial ends early.
_DIVERGED = ReplayResult(-math.inf, False, "")


def replayed_steps(steps: int, layers: int, parameters: int, batch: int) -> int:
    seconds = _STEP + layers * _LAYER + parameters * (batch + 20) * _MULTIPLY_ADD
    return min(max(steps, USUAL_REPLAYED), int(_TRIAL / seconds))


class _Holder(nn.Module):
    """It lets `functional_call` put copies into a model for a whole training, not for one pass."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, work: Callable[[], Any]) -> Any:
        return work()


class TorchReplay:
    """The model's own forward pass and optimiser, with a plain loop and the usual loss.

    `start` has the untrained weights by name. Without it, the layers draw new ones.
    """

    def __init__(
        self,
        adapter: TorchAdapter,
        data: Dataset,
        rows: ModelRows,
        tally: LoopTally,
        start: dict[str, Tensor] | None,
        rate: float,
        steps: int,
    ) -> None:
        assert rows.targets is not None
        picks = np.random.default_rng(0).permutation(len(rows.X))[:REPLAYED_ROWS]
        self._X, self._targets, self._output = rows.X[picks], rows.targets[picks], rows.output
        self._adapter, self._data, self._tally = adapter, data, tally
        self._start, self._rate, self._steps = start, rate, steps
        self._deadline = time.thread_time() + _ALL_TRIALS

    def __call__(self, change: Mapping[str, Any]) -> ReplayResult | None:
        X = self._X
        if change.get("scale"):
            X = (X - X.mean(axis=0)) / deviations(X, bool(self._data.image_shape))
        try:
            with self._adapter.eval_mode():  # On leaving, it restores flags and random states.
                torch.default_generator.manual_seed(0)
                copies = {f"model.{name}": own for name, own in self._copies().items()}
                train = partial(self._trained, X, change.get("lr", self._rate))
                result: ReplayResult | None = functional_call(
                    _Holder(self._adapter.module), copies, (train,)
                )
        except Exception:  # The user's model or optimiser needs something that the loop gave it.
            return None
        return result

    def _trained(self, X: Array, rate: float) -> ReplayResult | None:
        module, inputs = self._adapter.module, self._adapter.inputs_for(X)
        kind, settings = self._tally.optimizer or (torch.optim.SGD, {})
        trained = [weight for weight in module.parameters() if weight.requires_grad]
        optimizer = kind([settings | {"params": trained, "lr": rate}], lr=rate)
        targets = torch.from_numpy(self._targets).to(inputs.device, trained[0].dtype)
        batch = min(self._tally.batch_rows or len(X), len(X))
        for done in range(0, self._steps, _SCORED_EVERY):
            module.train()
            for _ in range(min(_SCORED_EVERY, self._steps - done)):
                if time.thread_time() > self._deadline:
                    return None
                rows = slice(None) if batch == len(X) else torch.randint(len(X), (batch,))
                with torch.enable_grad():
                    outputs = module(inputs[rows]).reshape(batch, -1)
                    if not outputs.isfinite().all():
                        return _DIVERGED
                    torch.autograd.backward(self._loss(outputs, targets[rows]))
                optimizer.step()
                for weight in trained:
                    weight.grad = None
            module.eval()
            result = self._scored(tensor_numbers(module(inputs)).reshape(len(X), -1))
            if result.skill >= _ENOUGH:
                break
        return result

    def _scored(self, outputs: Array) -> ReplayResult:
        if not np.isfinite(outputs).all():
            return _DIVERGED
        task, found = self._data.task, read_as(self._output, outputs)
        own = skill(found, self._targets)
        value = task.score.of(decide(found, task), decide(self._targets, task))
        return ReplayResult(own, own >= LEAST_SKILL, f"{task.score.name} {task.score.text(value)}")

    def _copies(self) -> dict[str, Tensor]:
        module = self._adapter.module
        values = {name: own.clone() for name, own in (self._start or {}).items()}
        for prefix, part in module.named_modules():
            is_trained = any(own.requires_grad for own in part.parameters(recurse=False))
            is_norm = isinstance(part, nn.BatchNorm1d | nn.BatchNorm2d)
            if is_trained and hasattr(part, "reset_parameters") and (is_norm or not self._start):
                fresh: Any = copy.deepcopy(part)
                fresh.reset_parameters()
                values |= fresh.state_dict(prefix=f"{prefix}." if prefix else "")
        weights = {
            name: values.get(name, own).detach().clone().requires_grad_(own.requires_grad)
            for name, own in module.named_parameters()
        }
        return weights | {
            name: values.get(name, own).clone() for name, own in module.named_buffers()
        }

    def _loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        seen, is_single = self._tally.loss, outputs.shape[1] < targets.shape[1]
        targets = targets[:, 1:] if is_single else targets
        if self._output == "values" or (seen and seen.wants == "values"):
            loss = F.mse_loss(outputs, targets)
        elif self._output == "probabilities" and is_single:
            loss = F.binary_cross_entropy(outputs, targets)
        elif is_single:
            loss = F.binary_cross_entropy_with_logits(outputs, targets)
        else:
            logits = outputs.clamp_min(1e-12).log() if self._output == "probabilities" else outputs
            loss = F.cross_entropy(logits, targets)
        return loss * len(outputs) if seen and seen.is_summed else loss
