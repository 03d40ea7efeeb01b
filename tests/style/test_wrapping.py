"""Line breaks, against the standard library's."""

import textwrap

import numpy as np
import pytest

from mlpviz.style.wrapping import wrap


@pytest.mark.parametrize("room", [3, 9, 10, 40])
def test_words_break_where_textwrap_breaks_them(room):
    words = ["x" * length for length in np.random.default_rng(0).integers(1, 10, 200)]
    lines = [" ".join(line) for line in wrap(words, len, room, gap=1)]
    assert lines == textwrap.wrap(" ".join(words), room, break_long_words=False)


def test_each_piece_of_a_split_item_starts_a_line():
    lines = wrap(["a", "bbbbbbb", "c"], len, 6, gap=1, split=lambda word: [word[:4], word[4:]])
    assert lines == [["a"], ["bbbb"], ["bbb", "c"]]
