import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from numpy.lib import format as npy

import mlpviz as mv

FIXTURES = Path(__file__).parents[1] / "fixtures"
KINDS = ["weights", "sampled"]


def parts(kind="weights"):
    with np.load(FIXTURES / f"{kind}-v1.npz") as archive:
        arrays = dict(archive)
    return json.loads(arrays.pop("header").tobytes()), arrays


@pytest.fixture
def write(tmp_path):
    """Arrays are stored as NumPy would; bytes go in as they are."""

    def write(header, arrays):
        text = np.frombuffer(json.dumps(header).encode(), np.uint8)
        with zipfile.ZipFile(tmp_path / "run.npz", "w") as archive:
            for name, array in ({"header": text} | arrays).items():
                with archive.open(f"{name}.npy", "w") as member:
                    member.write(array) if isinstance(array, bytes) else np.save(member, array)
        return tmp_path / "run.npz"

    return write


def assert_refused(path, cause=""):
    with pytest.raises(
        mv.MlpvizError, match=f"is not a whole mlpviz run file: .*{cause}"
    ) as caught:
        mv.load(path)
    assert str(caught.value).startswith(str(path))
    assert "\n" not in str(caught.value)


def claiming(shape):
    stream = io.BytesIO()
    npy.write_array_header_1_0(stream, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return stream.getvalue() + bytes(64)


@pytest.mark.parametrize("kind", KINDS)
def test_the_parts_make_a_sound_file_until_they_are_changed(write, kind):
    assert mv.load(write(*parts(kind))).epochs == [0, 2.5]


def test_cut_short_anywhere(write):
    path = write(*parts())
    whole = path.read_bytes()
    for length in [*range(0, len(whole), 23), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert_refused(path)


def test_a_changed_byte_is_refused_or_changes_nothing(write, tmp_path):
    path, copy = write(*parts()), tmp_path / "copy.npz"
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    mv.load(path).save(copy)
    expected = copy.read_bytes()
    for position in range(0, len(whole), 11):
        damaged = bytearray(whole)
        damaged[position] ^= int(rng.integers(1, 256))
        path.write_bytes(damaged)
        try:
            mv.load(path).save(copy)
        except mv.MlpvizError:
            assert_refused(path)
        else:
            assert copy.read_bytes() == expected


@pytest.mark.parametrize("kind", KINDS)
def test_each_array_missing_misshapen_or_not_finite(write, kind):
    header, arrays = parts(kind)
    for name, array in arrays.items():
        others = {other: value for other, value in arrays.items() if other != name}
        assert_refused(write(header, others), f"'{name}' is missing")
        assert_refused(write(header, others | {name: array[None]}), f"'{name}' has the wrong shape")
        assert_refused(write(header, others | {name: array.astype(complex)}), f"'{name}' holds")
        if array.dtype.kind == "f":
            assert_refused(write(header, others | {name: array * np.nan}), f"'{name}' holds NaN")


def test_a_pickle_is_never_opened(write, tmp_path):
    class Telltale:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    header, arrays = parts()
    assert_refused(write(header, arrays | {"X": np.full((4, 2), Telltale())}), "holds object")
    assert not (tmp_path / "opened").exists()


def test_enormous_claims_take_no_memory(write):
    header, arrays = parts()
    assert_refused(write(header, arrays | {"X": claiming((10**12, 2))}), "wrong shape")
    header["networks"]["sizes"] = [2, 4000, 1000, 1]
    claims = {"weights_1": claiming((2, 2, 4000))}
    assert_refused(write(header, arrays | claims), "does not hold the values that it claims")
    header["networks"]["sizes"] = [10**12, 2, 1]
    assert_refused(write(header, arrays), "past the limit")
    header["data"]["rows"] = 10**12
    assert_refused(write(header, arrays), "past the limit")


def test_enormous_sampled_values_are_past_the_limit(write):
    header, arrays = parts("sampled")
    header["activations"] = [["step"]] * 10_000
    header["data"]["classes"] = list(range(50))
    series = {name: np.arange(10_000.0) for name in arrays if name.startswith(("metric", "epochs"))}
    assert_refused(write(header, arrays | series), "stored values")


@pytest.mark.parametrize(
    ("kind", "name", "values", "cause"),
    [
        ("weights", "y", [0, 1, 2, 0], "class that the header does not list"),
        ("weights", "y", [0, 1, -1, 0], "class that the header does not list"),
        ("weights", "epochs", [2.5, 0], "numbers that rise"),
        ("weights", "metric_epochs", [0, 1.5], "do not cover"),
        ("weights", "input_scale", np.zeros((2, 2)), "zero scale"),
        ("sampled", "point_rows", [0, 1, 2, 3, 9], "row that it does not hold"),
        ("sampled", "point_rows", [4, 3, 2, 1, 0], "out of order"),
        ("sampled", "plane_limits", [1.0, 1, 0, 1], "out of order"),
    ],
)
def test_values_that_contradict_each_other(write, kind, name, values, cause):
    header, arrays = parts(kind)
    assert_refused(write(header, arrays | {name: np.array(values)}), cause)


@pytest.mark.parametrize("kind", KINDS)
def test_each_header_field_missing_or_of_the_wrong_type(write, kind):
    header, arrays = parts(kind)
    for fields in (header, header["data"], header.get("networks") or header["sampled"]):
        for key, value in list(fields.items()):
            for wrong in (None, True, -1, 2.5, "ab", [[[]]], {"a": 1}):
                if type(wrong) is not type(value) or wrong in (-1, [[[]]]):
                    fields[key] = wrong
                    assert_refused(write(header, arrays), "header")
            del fields[key]
            assert_refused(write(header, arrays), "header")
            fields[key] = value


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("activations", "cause"), [([[], []], "layer"), ([["exec"], ["exec", "exec"]], "")]
)
def test_activations_that_do_not_fit(write, kind, activations, cause):
    header, arrays = parts(kind)
    assert_refused(write(header | {"activations": activations}, arrays), cause)


def test_a_newer_version_asks_for_an_upgrade_whatever_else_it_holds(write):
    with pytest.raises(mv.MlpvizError, match=r"is a version 5 run file.*Upgrade mlpviz"):
        mv.load(write({"format": "mlpviz-run", "version": 5}, {}))


def test_foreign_files(write, tmp_path):
    path = tmp_path / "other.npz"
    np.savez(path, X=np.eye(2))
    assert_refused(path, "'header' is missing")
    assert_refused(write([1, 2], {}), "not one that mlpviz writes")
    assert_refused(write({}, {"header": np.frombuffer(b"[" * 100_000, np.uint8)}))
    assert_refused(write({}, {"header": b"not an array"}))
    path.write_text("a,b\n1,2\n")
    assert_refused(path)


def test_a_missing_file_and_a_folder(tmp_path):
    for path in (tmp_path / "absent.npz", tmp_path):
        with pytest.raises(mv.MlpvizError, match=r"Cannot read .* Check the path"):
            mv.load(path)
