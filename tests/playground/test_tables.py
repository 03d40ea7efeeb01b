"""A reader's own table, dropped or pasted."""

import base64

import numpy as np
import pytest
from playwright.sync_api import expect

import mlpviz as mv
from mlpviz.geometry.planes import input_plane
from tests.cli.shell import run
from tests.playground.lab import in_chromium
from tests.playground.test_sharing import film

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
        "A missing value in 1 row will be filled in.",
        "Line 15: “five” under “wing” is not a number.",
        "Line 17 has no value for “kind”.",
        "Line 18 has 2 cells, and the table has 3 columns.",
        "Line 19 has 4 cells, and the table has 3 columns.",
        "Line 20 repeats the header.",
        "Line 21 opens a quotation mark and does not close it.",
    ]
    assert page.ask("s.data.fields.name") == "moons"
    page.click("Use 13 rows, and leave out 6")
    assert rows(page) == [*READ * 3, [[1, None], "owl"]]


def test_what_is_no_table_or_could_mean_two_things_is_not_used(lab, moons):
    page = lab(moons)
    for content, message in {
        b"PK\x03\x04\0\0": "not plain text",
        b"": "No table",
        b"one\ntwo\nthree": "No table",
        b"a,b\nx,y\nz,w\n": "at least one column",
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
    expect(page.part("preview").locator("tr")).to_have_count(5)
    page.root.get_by_label("column 2").uncheck()
    page.choose(holdout="a fifth")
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


def measured(header, line="{a},{b},{kind}", rows=12):
    """A small table whose numbers have two decimals."""
    lines = (
        line.format(
            n=n, a=f"{n * 1.37 % 5:.2f}", b=f"{n * 0.73 % 3:.2f}", kind="xy"[n % 2], k=n % 2
        )
        for n in range(rows)
    )
    return "".join(f"{text}\n" for text in (header, *lines) if text)


def ship(rows=60):
    """With the columns of the Titanic's passengers, as Kaggle has them."""
    rng, lines = np.random.default_rng(0), []
    for n in range(rows):
        sex, deck = rng.choice(["male", "female"]), rng.integers(1, 4)
        survived = int(rng.random() < (0.9 if sex == "female" else 0.1))
        age, cabin = "" if n % 6 == 0 else rng.integers(2, 70), f"C{n}" if n % 5 == 0 else ""
        ticket = f"{'' if n % 4 else 'PC '}{rng.integers(10**4, 10**6)}"
        cells = [n + 1, survived, deck, f'"Smith, {n}"', sex, age, ticket]
        cells += [round(rng.uniform(5, 90), 2), cabin, rng.choice(list("SCQ"))]
        lines.append(",".join(map(str, cells)))
    return "\n".join(
        ["PassengerId,Survived,Pclass,Name,Sex,Age,Ticket,Fare,Cabin,Embarked", *lines]
    )


# Each goes through Python's reader and the page's.
BOTH = {
    "a row of units": measured("wing,mass,kind\ncm,g,"),
    "units in brackets": measured("wing,mass,kind\n(cm),(g),(-)"),
    "comments": measured("# Birds, 2024\n% by Ann\n#spring\nwing,mass,kind") + "// the end\n",
    "a comment among the rows": measured("wing,mass,kind") + "#checked\n" + measured(""),
    "years as headings": measured("2023,2024,kind"),
    "only years": measured("2022,2023,2024", "{a},{b},{k}"),
    "pandas' numbers": measured("0,1,2", "{a},{b},{k}"),
    "pandas' numbers and index": measured(",0,1,2", "{n},{a},{b},{k}"),
    "numbers and a label": measured("0,1,label"),
    "NumPy's header": measured("# wing,mass,kind"),
    "NumPy's header with spaces": measured("# wing mass kind", "{a} {b} {kind}"),
    "a heading with a mark": measured("#wing,mass,kind"),
    "a count as a heading": measured("# of eggs,mass,kind"),
    "a column of numbers": measured("#,wing,mass,kind", "{n},{a},{b},{kind}"),
    "no header": measured(""),
    "thousands among decimal commas": "a;b;kind\n1,5;60.500;x\n2,5;7,25;y\n3,5;8;x\n4;9;y\n",
    "thousands beside decimal commas": "a;b;kind\n1,5;60.500;x\n2,5;1.200;y\n3,5;8;x\n4;9;y\n",
    "a mark for each column": "a;b;kind\n1,5;60.500;x\n2,5;7.25;y\n3,5;8.5;x\n4,5;9;y\n",
    "a total": measured("kind,wing,mass", "{kind},{a},{b}") + "Total,30.5,17.5\n",
    "a note below": measured("wing,mass,kind") + "Source: Ann\n",
    "passengers": ship(),
    "IDs and no header": measured("", "7{n}3{n}51,{a},{b},{kind}", 20),
    "gaps in one class": measured("wing,mass,pay,label", "{a},{b},{k}0,{kind}", 20).replace(
        ",00,", ",,"
    ),
    "one-hot flags": measured("wing,mass,kind_ash,kind_elm", "{a},{b},{k},{k}", 20)
    .replace(",0,0", ",1,0")
    .replace(",1,1", ",0,1"),
}


def test_the_page_reads_and_proposes_as_python_does(lab, moons, tmp_path):
    page = lab(moons)
    for how, text in BOTH.items():
        drop(page, text.encode())
        assert page.part("use-table").is_enabled(), (how, page.text("problems"))
        page.choose(holdout="no rows")
        page.part("use-table").dispatch_event("click")
        (tmp_path / "table.csv").write_text(text)
        label = {"passengers": "Survived", "a total": "kind", "one-hot flags": "kind_elm"}.get(how)
        data = mv.read_table(tmp_path / "table.csv", label=label)
        features = page.ask("s.data.features")
        names = [*(each["name"] for each in features), page.ask("s.data.fields.label")]
        assert how.endswith("no header") or names == [*data.feature_names, data.label_name], how
        seen = [[cells(x, [each["categories"] for each in features]), y] for x, y in rows(page)]
        X = [[None if np.isnan(v) else v for v in x] for x in data.coded_rows().X.tolist()]
        labels = map(str, data.labels.tolist())
        assert seen == [[cells(x, data.categories), y] for x, y in zip(X, labels, strict=True)], how


def cells(x, categories):
    return [own[int(value)] if own else value for value, own in zip(x, categories, strict=True)]


def test_money_and_percentages_are_numbers_and_dates_are_named(lab, moons):
    page = lab(moons)
    drop(page, measured("day,price,rate", "2024-01-1{n},${a},{b}%", 20).encode())
    assert "day (dates, which only" in page.text("features")
    page.click("Use 20 rows")
    assert page.ask("s.data.plane.labels") == ["price ($)", "rate (%)"]
    assert rows(page)[1] == [[1.37], 0.73]


def test_it_asks_whether_a_row_of_years_is_the_header(lab, moons):
    page = lab(moons)
    drop(page, b"2022,2023,2024\n5,70,1\n8,31,0\n2,45,1\n")
    assert "may be names or may be data" in page.text("problems")
    expect(page.part("use-table")).to_be_disabled()
    page.choose(header="names")
    page.click("Use 3 rows")
    assert page.ask("s.data.plane.labels") == ["2022", "2023"]


def test_categories_are_learned_from_and_survive_a_link_and_the_files(lab, moons, monkeypatch):
    page = lab(moons)
    drop(page, ship().encode())
    assert "Ticket (names or free text)" in page.text("features")
    page.click("Use 60 rows")
    assert page.ask("[s.data.showsRows, s.data.testing.length]") == [True, 12]
    assert page.ask("(s.step(30), s.measured.scores.train.score)") > 0.85
    assert page.ask("s.data.features[s.data.fields.groupBy[0]].name") == "Sex"
    before = rows(page), page.text("scores")
    page.follow(page.link())
    assert (rows(page), page.text("scores")) == before
    page.download("Save points")
    page.download("Save weights")
    monkeypatch.chdir(page.folder)
    command = page.part("notice").get_by_label("Command").input_value().removeprefix("mlpviz ")
    run(command.replace(".png", ".npz"))
    assert mv.load("birds.npz").metrics["loss"][-1] == pytest.approx(
        page.ask("s.measured.scores.train['cross-entropy']")
    )


def test_classes_are_counted_and_a_typo_can_be_left_out(lab, moons):
    page = lab(moons)
    drop(page, (measured("wing,mass,kind") + "1,2,xx\n" + measured("")).encode())
    assert page.text("classes") == "x: 12 rows xx: 1 row y: 12 rows"
    assert "“xx” is rare" in page.text("problems")
    page.root.get_by_label("xx: 1 row").uncheck()
    page.click("Use 24 rows, and leave out 1")
    assert page.ask("s.data.classes.map(({name}) => name)") == ["x", "y"]


def test_a_reader_paints_a_third_class(lab, moons):
    page = lab(moons)
    before = page.outputs(moons.data.X).argmax(1)
    page.click("Add a class")
    assert (page.outputs(moons.data.X).argmax(1) == before).all()
    spots = [(1.8 + n / 20, 1.0 + n % 2 / 10) for n in range(6)]
    for spot in spots:
        page.paint(*spot)
    page.ask("s.step(400)")
    assert page.network().predict(spots).tolist() == [2] * 6
    assert film(page)[0][0].data.classes == [0, 1, 2]
    points = rows(page)
    page.follow(page.link())
    assert rows(page) == points and "class 2" in page.text("legend")
