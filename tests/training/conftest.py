import math

import pytest

from mlpviz.training.fast import descent


@pytest.fixture(params=["kernel", "blas"])
def path(request, monkeypatch):
    """Send every step of two rows or more down one path, and fail if the other is taken."""
    is_kernel = request.param == "kernel"
    monkeypatch.setattr(descent, "_KERNEL_STEP_COST", math.inf if is_kernel else 0)
    monkeypatch.delattr(descent.Descent, "_advance_on_blas" if is_kernel else "_advance_in_kernel")
    return request.param
