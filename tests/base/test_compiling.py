import errno
import logging

import numba
import pytest
from numba.core import caching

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


def tripled(x):
    return 3 * x


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path


def comes_from_the_cache():
    """Each call stands for a new process, which knows only what is on disk."""
    function = compiling.compiled(tripled)
    assert function(4) == 12
    return bool(function.stats.cache_hits)


@pytest.mark.parametrize("length", [0, 10, 100])
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_truncated_cache_file_is_replaced(cache_folder, suffix, length):
    assert [comes_from_the_cache(), comes_from_the_cache()] == [False, True]
    (file,) = cache_folder.rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:length])
    assert [comes_from_the_cache(), comes_from_the_cache()] == [False, True]


def test_work_goes_on_when_the_disk_is_full(cache_folder, monkeypatch):
    def full(*paths):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(caching.os, "replace", full)
        assert [comes_from_the_cache(), comes_from_the_cache()] == [False, False]
    assert [comes_from_the_cache(), comes_from_the_cache()] == [False, True]
