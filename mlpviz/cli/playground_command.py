"""The command that writes a live playground, or opens one in the browser."""

import tempfile
import webbrowser
from dataclasses import replace
from pathlib import Path
from typing import Any

from mlpviz.base import words
from mlpviz.base.errors import MlpvizError, option
from mlpviz.base.settings import PLAYGROUND_PICTURE
from mlpviz.cli import commands, outputs
from mlpviz.cli.job import Job
from mlpviz.cli.outputs import Echo
from mlpviz.network.network import Network
from mlpviz.planning.planner import Planner
from mlpviz.planning.sources import is_run_file, is_weights_file, saved_network
from mlpviz.playground import offer
from mlpviz.playground.page import Playground, check_path, check_playable
from mlpviz.run.run import Run


def playground(job: Job, echo: Echo, report: Echo) -> None:
    """A recipe's outputs are films, so they are left for `render`."""
    job = replace(job, outputs=[] if "output" in job.inherited else job.outputs, bundle=None)
    offer.checked_controls(job.playground.controls)
    outputs.check_clashes(job)
    for path in job.outputs:
        check_path(path)
    given: dict[str, Any] = {
        name: job.settings.get(name) for name in ("controls", *PLAYGROUND_PICTURE)
    }
    page = Playground(_subject(job), **given)
    for path in job.outputs or [_temporary_path()]:
        size = words.byte_size(page.save(path, job.output.fragment).stat().st_size)
        rows = (
            f"the weights and all {words.count(page.rows, 'row')}" if page.rows else "the weights"
        )
        echo(f"Wrote {path}: a playground, {size}. It contains {rows}, for any reader to see")
        if not job.outputs and not webbrowser.open(Path(path).as_uri()):
            raise MlpvizError(
                f"No browser could be started. Open {path} yourself, or choose a file with "
                f"{option('output', 'lab.html')}."
            )


def _subject(job: Job) -> Run | Network:
    """Data that is too large for a browser is refused before it is trained on."""
    planner = Planner(job.output.quiet)
    if not (job.chapters or job.vary or is_run_file(job.source)):
        if is_weights_file(job.source):
            return saved_network(job)
        data = planner.data_maker(job)(job.data, job.training.seed)
        check_playable(data, job.training, job.picture)
    run, interrupted = commands.one_run(job, planner)
    if interrupted:
        raise KeyboardInterrupt
    return run


def _temporary_path() -> str:
    """In a folder that only this user can read. It stays, since the browser opens it later."""
    return str(Path(tempfile.mkdtemp(prefix="mlpviz-"), "playground.html"))
