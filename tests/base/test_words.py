import math

from mlpviz.data.score import R_SQUARED


def test_r2_reads_one_only_for_an_exact_fit():
    values = (1, 0.9999, -1e-6, math.nan)
    assert list(map(R_SQUARED.text, values)) == ["1.000", "0.999", "0.000", "nan"]
