"""A reader's own table, dropped or pasted."""

import base64

import numpy as np
import pytest
from playwright.sync_api import expect

import mlpviz as mv
from mlpviz.geometry.planes import input_plane
from tests.playground.lab import in_chromium

pytestmark = in_chromium
CLEAN = "wing,mass,kind\n1.5,20,café\n2.25,1200.5,owl\n-3,7,café\n4,8,owl\n"
READ = [[[1.5, 20], "café"], [[2.25, 1200.5], "owl"], [[-3, 7], "café"], [[4, 8], "owl"]]
COMMAS = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN.encode(),
    "semicolons and decimal commas": COMMAS.encode(),
    "Excel's hint": f"sep=;\n{COMMAS}".encode(),
    "thousands": COMMAS.replace("1200", "1.200").encode(),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "spaces": CLEAN.replace(",", "   ").encode(),
    "a byte order mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Windows-1252 and CR": CLEAN.replace("\n", "\r").encode("cp1252"),
    "quoted": "".join(f'"{line}"\n' for line in COMMAS.split()).replace(";", '","').encode(),
    "empty rows": CLEAN.replace("\n", "\n,,\n\n").encode(),
    "a title": f"Birds of 2024,,\nmeasured in spring\n\n{CLEAN}".encode(),
    "a last separator": CLEAN.replace("\n", ",\n").encode(),
    "case, spaces and minus": CLEAN.replace("8,owl", "8, OWL ").replace("-", "−").encode(),
    "row names": b"wing,mass,kind\n" + "".join(
        f"{number},{line}\n" for number, line in zip("abcd", CLEAN.split()[1:], strict=True)
    ).encode(),
}  # fmt: skip


def drop(page, content, name="birds.csv"):
    page.part("problems").evaluate("list => list.replaceChildren('waiting')")
    page.root.evaluate(
        """(root, [bytes, name]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([Uint8Array.from(bytes)], name));
            root.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [list(content), name],
    )
    page.page.wait_for_function("!document.body.textContent.includes('waiting')")


def rows(page):
    return page.ask("s.data.points.map(({x, y}) => [x, s.data.classes[y]?.name ?? y])")


def test_a_table_reads_the_same_however_it_was_saved(lab, moons):
    page = lab(moons)
    for how, content in SAVED.items():
        drop(page, content)
        assert page.part("use-table").inner_text() == "Use 4 rows", how
        page.part("use-table").dispatch_event("click")
        assert rows(page) == READ, how
        assert page.ask("s.data.plane.labels") == ["wing", "mass"], how
    data = mv.Dataset([x for x, _ in READ], [y for _, y in READ])
    assert page.ask("s.data.plane.limits") == pytest.approx(input_plane(data).limits)


def test_lines_that_cannot_be_read_are_named_and_left_out_by_choice(lab, moons):
    page = lab(moons)
    bad = '\nfive,1,owl\n1,,owl\n1,2,NA\n1,2\n1,5,2,owl\nwing,mass,kind\n1,2,"owl\n'
    drop(page, (CLEAN + CLEAN.partition("\n")[2] * 2 + bad).encode())
    assert page.part("problems").locator("li").all_inner_texts() == [
        "Line 15: “five” under “wing” is not a number.",
        "Line 16 has no value for “mass”.",
        "Line 17 has no value for “kind”.",
        "Line 18 has 2 cells, and the table has 3 columns.",
        "Line 19 has 4 cells, and the table has 3 columns.",
        "Line 20 repeats the header.",
        "Line 21 opens a quotation mark and does not close it.",
    ]
    assert page.ask("s.data.fields.name") == "moons"
    page.click("Use 12 rows, and leave out 7")
    assert rows(page) == READ * 3


def test_what_is_no_table_or_could_mean_two_things_is_not_used(lab, moons):
    page = lab(moons)
    for content, message in {
        b"PK\x03\x04\0\0": "not plain text",
        b"": "No table",
        b"one\ntwo\nthree": "No table",
        b"a,b\nx,y\nz,w\n": "No column holds plain numbers",
        b"a,c\n1.5,x\n2.5,x\n3.5,x\n4.5,x\n": "“c” has only one value",
        b"a\tb\n1,234\tx\n2,500\ty\n": "“1,234” can be read in two ways",
    }.items():
        drop(page, content)
        assert message in page.text("problems")
        expect(page.part("use-table")).to_be_disabled()
    page.choose(mark="1,5")
    page.click("Use 2 rows")
    assert rows(page) == [[[1.234], "x"], [[2.5], "y"]]


def test_pasted_cells_with_chosen_columns_train(lab, moons):
    page, table = lab(moons), np.random.default_rng(0).integers(1, 900, (20, 3))
    cells = "\n".join("\t".join(map(str, [*row, row[0] + row[2]])) for row in table)
    page.page.evaluate(
        """(text) => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }""",
        cells,
    )
    expect(page.part("preview").locator("tr")).to_have_count(6)
    page.choose(up="column 3", holdout="a fifth")
    page.click("Use 20 rows")
    assert rows(page) == [[[a, c], a + c] for a, _, c in table.tolist()]
    assert page.ask("(s.step(200), s.data.testing.length)") == 4
    assert page.ask("s.measured.scores.test.score") > 0.9


def test_a_chosen_file_keeps_its_other_columns_out_of_links_and_files(lab, moons):
    page = lab(moons)
    page.click("Your table…")
    content = b"who,a,b,y\nsecret1,1,2,0\nsecret2,3,5,1\nsecret3,2,2,1\n"
    page.part("file").set_input_files({"name": "t.csv", "mimeType": "text/csv", "buffer": content})
    page.click("Use 3 rows")
    link, before = page.link(), rows(page)
    assert b"secret" not in base64.urlsafe_b64decode(link.partition("=")[2] + "==")
    assert page.download("Save points").read_text() == "a,b,y\n1,2,0\n3,5,1\n2,2,1\n"
    page.follow(link)
    assert rows(page) == before
