import math

from mlpviz.base import words


def test_r2_reads_one_only_for_an_exact_fit():
    values = (1, 0.9999, -1e-6, math.nan)
    assert list(map(words.r2, values)) == ["1.000", "0.999", "0.000", "nan"]
