import os
import subprocess
import sys
import zipfile
from pathlib import Path

import imageio.v3 as imageio

ROOT = Path(__file__).parents[1]


def test_the_wheel_renders_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert "mlpviz/py.typed" in wheel.namelist()
        assert any(name.endswith("LICENSE") for name in wheel.namelist())
        wheel.extractall(tmp_path / "site")

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert python("-c", "import mlpviz; print(mlpviz.__file__)").startswith(str(tmp_path))
    job = "render pets --frames 4 --size 400x400 -o a.mp4 -o a.gif -o a.html"
    python("-m", "mlpviz", *job.split())
    counts = [len(list(imageio.imiter(tmp_path / name))) for name in ("a.mp4", "a.gif")]
    assert counts == [4 * 24, 4]  # Video shows each picture for a second, at 24 frames a second.
    assert "epoch 100" in (tmp_path / "a.html").read_text(encoding="utf-8")
    chapters = '[[chapter]]\npanels = "data"\n[[chapter]]\nsay = "end:Done"'
    (tmp_path / "story.toml").write_text(f'source = "xor"\nsize = "400x400"\n{chapters}')
    python("-m", "mlpviz", "render", "story.toml", "-o", "story.pdf")
    assert b"/Count 2" in (tmp_path / "story.pdf").read_bytes()
    python("-m", "mlpviz", "playground", "xor", "-o", "lab.html")
    for page, folder in {"lab.html": "playground", "a.html": "export"}.items():
        html = (tmp_path / page).read_text(encoding="ascii")
        built = (ROOT / "mlpviz" / folder / "built").iterdir()
        assert [path.read_text(encoding="ascii") in html for path in built] == [True, True]
