"""The player, in a real browser. Which frame is on show is read from screenshots."""

import io
import os
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from mlpviz.base.settings import OutputSettings
from mlpviz.export.save import player_html
from tests.export.films import difference, film_of, number_on, picture, write

FILM = film_of(90, (352, 320), title="A title", alt="What happens")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(scope="module")
def page_html(tmp_path_factory):
    return write(FILM, tmp_path_factory.mktemp("player") / "film.html").path.read_text()


@pytest.fixture(scope="module")
def fragment():
    return player_html(FILM, OutputSettings(), 1_900_000)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens HTML from a file. The page must then raise no error and fetch nothing."""
    pages, errors, requests = [], [], []

    def open_page(html, **options):
        path = tmp_path / "page.html"
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(**{"reduced_motion": "reduce", **options})
        pages.append(page)
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert errors == []
    assert set(requests) == {(tmp_path / "page.html").as_uri()}


def pixels(element):
    return np.array(Image.open(io.BytesIO(element.screenshot())).convert("RGB"))


def assert_shows(page, number, which=0):
    player = page.locator(".mlpviz-player").nth(which)
    expect(player.locator(".mlpviz-caption")).to_have_text(f"epoch {10 * number}")
    expect(player.get_by_role("slider")).to_have_value(str(number))
    assert number_on(pixels(player.locator("canvas"))) == number


def test_keys_step_by_exact_snapshot(visit, page_html):
    page = visit(page_html)
    steps = [("ArrowRight", 89), ("ArrowLeft", 88), ("Home", 0), ("ArrowLeft", 0)]
    for key, number in [*steps, ("ArrowRight", 1), ("ArrowRight", 2), ("End", 89)]:
        page.keyboard.press(key)
        assert_shows(page, number)
    page.get_by_role("slider").focus()
    for _ in range(12):
        page.keyboard.press("ArrowLeft")
    assert_shows(page, 77)


def test_scrubbing_rebuilds_the_whole_picture(visit, page_html):
    page = visit(page_html)
    for number in (39, 40, 7, 79, 41):
        page.get_by_role("slider").fill(str(number))
        assert_shows(page, number)
        assert difference(pixels(page.locator("canvas")), picture(number, FILM.size)).max() <= 4


def test_it_plays_by_itself_pauses_and_changes_speed(visit, page_html):
    page = visit(page_html, reduced_motion="no-preference")
    page.wait_for_function("document.querySelector('.mlpviz-player').dataset.frame > 1")
    page.get_by_role("button", name="Pause").click()
    assert_shows(page, int(page.get_by_role("slider").input_value()))

    page.clock.install(time=0)
    page.clock.pause_at(3600)
    for speed, frames in (("1", 15), ("4", 60)):
        page.keyboard.press("Home")
        page.get_by_label("Speed").select_option(speed)
        page.get_by_role("button", name="Play").click()
        page.clock.run_for(1000)
        assert int(page.get_by_role("slider").input_value()) == pytest.approx(frames, abs=3)


def test_reduced_motion_waits_on_the_result(visit, page_html):
    page = visit(page_html)
    assert_shows(page, 89)
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(page.get_by_role("img", name="What happens")).to_have_count(1)


def test_touch_on_a_narrow_screen(visit, page_html):
    page = visit(page_html, has_touch=True, is_mobile=True, viewport={"width": 320, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.get_by_label("Previous snapshot").tap()
    assert_shows(page, 88)
    page.get_by_role("slider").tap()
    assert 40 <= int(page.get_by_role("slider").input_value()) <= 50
    page.locator("canvas").tap()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()


def test_copies_on_one_page_are_independent(visit, fragment):
    page = visit(fragment + fragment)
    # As a notebook front end does it: set the markup, then put in fresh copies of its scripts.
    page.evaluate(
        """html => {
          const cell = document.body.appendChild(document.createElement("div"));
          cell.innerHTML = html;
          for (const inert of cell.querySelectorAll("script:not([type])")) {
            document.head.appendChild(document.createElement("script")).text = inert.text;
          }
        }""",
        fragment,
    )
    for which, key in ((1, "Home"), (2, "ArrowLeft")):
        page.locator(".mlpviz-player").nth(which).press(key)
    for which, number in enumerate([89, 0, 88]):
        assert_shows(page, number, which)
    expect(page.get_by_role("slider")).to_have_count(3)


def test_without_scripts_it_shows_the_last_frame(visit, fragment):
    page = visit(fragment, java_script_enabled=False)
    assert number_on(pixels(page.get_by_alt_text("What happens"))) == 89
    assert page.locator(".mlpviz-player").inner_text().strip() == "epoch 890"


def test_it_survives_nbconvert(visit, fragment):
    from nbconvert import HTMLExporter
    from nbformat.v4 import new_code_cell, new_notebook, new_output

    cell = new_code_cell("scene", outputs=[new_output("display_data", {"text/html": fragment})])
    html, _ = HTMLExporter(template_name="basic").from_notebook_node(new_notebook(cells=[cell]))
    page = visit(html)
    page.locator(".mlpviz-player").press("ArrowLeft")
    assert_shows(page, 88)


def test_users_text_stays_text(visit, tmp_path):
    text = '</script></title><!--<b>"it\'s" $5-$10 $$ $patches ${x} \\n &amp; 猫'
    film = film_of(2, title=text, alt=text, captions=[f"{text} 0", f"{text} 1"])
    page = visit(write(film, tmp_path / "film.html").path.read_text())
    assert page.title() == text
    expect(page.locator("canvas")).to_have_attribute("aria-label", text)
    page.keyboard.press("Home")
    expect(page.locator(".mlpviz-caption")).to_have_text(f"{text} 0")
    expect(page.locator("b")).to_have_count(0)


def test_one_frame_has_no_controls(visit):
    page = visit(player_html(film_of(1), OutputSettings()))
    expect(page.get_by_role("img")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)


@pytest.mark.parametrize("name", ["film.gif", "film.webp"])
def test_the_browser_decodes_our_own_containers(visit, tmp_path, name):
    data = list(write(film_of(6), tmp_path / name).path.read_bytes())
    frame = visit("").evaluate(
        """async ([data, type]) => {
          const decoder = new ImageDecoder({data: new Uint8Array(data), type});
          const context = new OffscreenCanvas(176, 160).getContext("2d");
          context.drawImage((await decoder.decode({frameIndex: 5})).image, 0, 0);
          return [...context.getImageData(0, 0, 176, 160).data];
        }""",
        [data, f"image/{name.removeprefix('film.')}"],
    )
    assert difference(np.reshape(frame, (160, 176, 4)), picture(5)).max() <= 4
