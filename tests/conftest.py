import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

os.environ["KERAS_BACKEND"] = os.environ.get("TESTED_KERAS_BACKEND", "torch")
os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"  # Compiling takes longer than these models do.
# The manual's examples for trackers write to a folder, and send nothing anywhere.
os.environ |= {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false"}
os.environ |= {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_ALLOW_FILE_STORE": "true"}
os.environ["MLFLOW_TRACKING_URI"] = "./mlruns"

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def ctrl_c_works():
    """Ctrl-C raises KeyboardInterrupt. A suite that is started in the background ignores it."""
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


@pytest.fixture(scope="session")
def shared():
    """The folder of public tables beside the checkout, which is no part of the project."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the public tables are not beside this checkout")
    return folder
