"""Two to nine runs in one film."""

from collections.abc import Mapping, Sequence
from typing import Any

from mlpviz.base.errors import MlpvizError
from mlpviz.base.progress import log
from mlpviz.base.settings import DataSettings, PictureSettings, TrainingSettings, check_known, takes
from mlpviz.data.dataset import Dataset
from mlpviz.experiments.alignment import (
    in_epochs_of,
    shared_schedule,
    steps_of,
    thinned_together,
    train_on_schedule,
)
from mlpviz.experiments.variants import (
    DataMaker,
    Variant,
    from_dataset,
    typed_variants,
    untrained,
    validate_scene,
    with_chosen_network,
)
from mlpviz.run.run import Run
from mlpviz.scene.comparison import check_run_count
from mlpviz.scene.scene import Scene
from mlpviz.training.selection import estimate_of
from mlpviz.training.train import warn_if_interrupted
from mlpviz.training.trainer import Trainer


@takes(PictureSettings, TrainingSettings)
def compare(
    subject: Mapping[str, Run] | Sequence[Run] | Dataset,
    vary: Mapping[str, Any] | None = None,
    *,
    quiet: bool = False,
    **settings: Any,
) -> Scene:
    """Runs by name, side by side; or a Dataset and `vary={"lr": [0.001, 0.005]}` to train them.

    The keywords are picture settings and, with `vary`, training settings.
    """
    if not isinstance(subject, Dataset):
        if vary or not isinstance(subject, Mapping | Sequence):
            raise MlpvizError("compare takes runs by name, or a Dataset and vary={...}.")
        if not isinstance(subject, Mapping):
            subject = {f"run {n}": run for n, run in enumerate(subject, 1)}
        return Scene(subject, **settings)
    check_known(settings, DataSettings, TrainingSettings, PictureSettings)
    picture = PictureSettings.among(settings)
    make_data, tried = from_dataset(subject), typed_variants(vary, settings)
    check_run_count(len(tried))
    tried, chosen = with_chosen_network(tried, make_data)
    trainers = matched_trainers(
        make_data, tried, bool(chosen), by_steps := picture.align == "steps"
    )
    validate_scene({name: untrained(trainer) for name, trainer in trainers.items()}, picture)
    return Scene.of(side_by_side(train_all(trainers, quiet, by_steps=by_steps)), picture)


def side_by_side(runs: dict[str, Run]) -> dict[str, Run] | Run:
    """What to draw. An interrupt can leave one run, which is drawn alone."""
    return runs if len(runs) > 1 else next(iter(runs.values()))


def matched_trainers(
    make_data: DataMaker, tried: Sequence[Variant], was_chosen: bool = False, by_steps: bool = False
) -> dict[str, Trainer]:
    """Trainers that differ only in what is varied: what is left open is settled once for all."""
    plans = [variant.trainer(make_data).plan for variant in tried]
    shared: dict[str, Any] = {"epochs": max(plan.epochs for plan in plans)}
    optimizers = {plan.optimizer for plan in plans}
    if "perceptron" not in optimizers:  # It takes one row at a time.
        shared["batch_size"] = plans[0].batch_size
    if len(optimizers) == 1:
        shared["lr"] = min(plan.lr for plan in plans)
    shared = {name: value for name, value in shared.items() if name not in tried[0].varied}
    trainers = {variant.name: variant.trainer(make_data, **shared) for variant in tried}
    if by_steps and tried[0].training.epochs is None and "epochs" in shared:
        # All take about as many steps as the one that would take the fewest by itself.
        each = list(map(steps_of, trainers.values()))
        steps = max(min(plan.epochs * own for plan, own in zip(plans, each, strict=True)), *each)
        trainers = {
            variant.name: variant.trainer(make_data, **shared | {"epochs": -(-steps // own)})
            for variant, own in zip(tried, each, strict=True)
        }
    for trainer in trainers.values():
        if was_chosen or trainer.asked.cross_validate:
            trainer.estimate = estimate_of(trainer.data, trainer.asked)
    return trainers


def train_all(
    trainers: Mapping[str, Trainer],
    quiet: bool = False,
    required: Sequence[float] = (),
    by_steps: bool = False,
) -> dict[str, Run]:
    """Ctrl-C keeps the runs so far: fewer than were asked for, or the last one cut short."""
    everyone = list(trainers.values())
    schedule, runs = shared_schedule(everyone, len(everyone), required, by_steps), []
    for trainer in everyone:
        try:
            own = in_epochs_of(trainer, schedule) if by_steps else schedule
            run = train_on_schedule(trainer, own, quiet)
            runs.append(run.in_steps() if by_steps else run)
        except KeyboardInterrupt:
            if not runs:
                raise
            log.warning(f"Training was interrupted. {len(runs)} of {len(everyone)} runs are kept.")
            break
        if runs[-1].stopped == "interrupted":
            warn_if_interrupted(runs[-1])
            break
    return dict(zip(trainers, thinned_together(runs, schedule), strict=False))
