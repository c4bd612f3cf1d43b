"""The HTML report in a real browser, with the network off."""

import shutil

import pytest

from tests.report import samples
from verify._report.document import formats, html
from verify._report.document.markup import Formula, Paragraph
from verify._report.typeset.inline import Math

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

# A wide formula may scroll inside its own box, so what is inside such a box isn't counted.
OVERFLOWING = """() => [...document.querySelectorAll('main *')]
    .filter(x => !x.parentElement.closest('.wide'))
    .filter(x => x.getBoundingClientRect().right > innerWidth || x.getBoundingClientRect().left < 0)
    .map(x => x.outerHTML.slice(0, 100))"""


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    """The page, and the address of everything that it asked for."""
    if CHROMIUM is None:
        pytest.skip("there is no chromium on the PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    path = tmp_path_factory.mktemp("html") / "report.html"
    [data] = formats.files(samples.document(), path).values()
    path.write_bytes(data)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page, requests = browser.new_context(offline=True).new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri(), timeout=300_000)
        yield page, requests
        browser.close()


def test_it_needs_no_other_file_and_no_script(opened):
    page, requests = opened
    assert [each for each in requests if not each.startswith("data:")] == [page.url]
    assert page.locator("script").count() == 0
    widths = page.evaluate("[...document.images].map(x => x.naturalWidth)")
    assert widths and all(widths)


def test_the_mathematics_is_rendered(opened):
    page, _ = opened
    assert page.locator("math").count() > 100
    assert page.locator("merror, code.latex").count() == 0
    stacked = page.evaluate(
        """[...document.querySelectorAll('mfrac')].map(x => {
            const [top, bottom] = [...x.children].map(part => part.getBoundingClientRect());
            return top.height > 0 && top.bottom <= bottom.top + 1 })"""
    )
    assert stacked and all(stacked)


def test_the_mathematics_is_set_in_the_pages_own_font(opened):
    page, _ = opened
    session = page.context.new_cdp_session(page)
    for domain in ("DOM", "CSS"):
        session.send(f"{domain}.enable")
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    nodes = session.send("DOM.querySelectorAll", {"nodeId": root, "selector": "mi, mo, mn"})
    fonts = (
        session.send("CSS.getPlatformFontsForNode", {"nodeId": x}) for x in nodes["nodeIds"][:600]
    )
    assert {each["isCustomFont"] for found in fonts for each in found["fonts"]} == {True}


@pytest.mark.parametrize("width", [400, 1200])
def test_nothing_overflows(opened, width):
    page, _ = opened
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate(OVERFLOWING) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_title_stays_text(opened):
    page, _ = opened
    assert page.locator("#claim-repaired").text_content() == samples.HOSTILE
    assert page.locator("#claim-fee").text_content() == samples.FOREIGN


def test_a_macro_that_mathml_lacks_is_shown_as_its_source():
    assert r"\unheard{x} &lt; 1</code>" in html.fragment([Formula(r"\unheard{x} < 1")])


def test_punctuation_stays_in_the_box_of_the_formula_before_it():
    found = html.fragment([Paragraph(("So (", Math("x < 1"), "). Then ", Math("y"), " is"))])
    assert "</math>).</span></span> Then " in found
    assert "</math></span></span> is" in found
