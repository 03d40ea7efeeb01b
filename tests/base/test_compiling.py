import logging

import numba

from mlpviz.base import compiling


def test_only_our_own_compiling_is_announced_and_only_once(caplog, monkeypatch):
    def twice(x):
        return 2 * x

    monkeypatch.setattr(compiling._notice, "said", False)
    monkeypatch.setattr(compiling, "_compiled", {ours := numba.njit(twice)})
    with caplog.at_level(logging.INFO, "mlpviz"):
        numba.njit(twice)(1)
        assert not caplog.messages
        assert (ours(1), ours(1.5)) == (2, 3)
    assert [message[:9] for message in caplog.messages] == ["Compiling"]
