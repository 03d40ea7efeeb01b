import math

import pytest

from mlpviz.base.words import short
from mlpviz.data.score import R_SQUARED


def test_r2_reads_one_only_for_an_exact_fit():
    values = (1, 0.9999, -1e-6, math.nan)
    assert list(map(R_SQUARED.text, values)) == ["1.000", "0.999", "0.000", "nan"]


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0412, "0.041"),
        (0.000213, "0.00021"),
        (1234.5, "1,234"),
        (2.1e7, "21 million"),
        (9.99e8, "1 billion"),
        (2.14e-9, "2.1×10⁻⁹"),
        (1e20, "10²⁰"),
        (float("inf"), "∞"),
    ],
)
def test_numbers_are_written_as_a_person_writes_them(value, text):
    assert short(value) == text
