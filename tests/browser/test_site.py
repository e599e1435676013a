"""What a reader does with a finger, a mouse or a keyboard, each tried on one page."""

import re
from pkgutil import resolve_name

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from tests.browser.reading import PAGES, SCREENS, SITE, each, settle, visit

FOLDED = re.compile("toggle-hidden")


def test_the_sites_root_leads_home(tab):
    tab.goto("index.html")
    expect(tab).to_have_url(re.compile("book/index.html$"))
    tab.wait_for_load_state()


def test_the_sites_root_names_an_icon_that_exists():
    root = BeautifulSoup((SITE / "index.html").read_bytes(), "html.parser")
    assert (SITE / root.find("link", rel="icon")["href"]).is_file()


def test_each_card_names_the_page_that_it_leads_to(tab):
    visit(tab, "book/index")
    cards = each(
        tab, ".sd-card", "[e.querySelector('.sd-card-text').innerText, e.querySelector('a').href]"
    )
    assert cards
    for text, url in cards:
        assert re.search("<h1>(.*?)<", tab.request.get(url).text())[1] in text


def follow_search(tab, query, page):
    tab.locator(".search-button__button:visible").last.click()
    tab.locator("#pst-search-dialog input").fill(query)
    tab.keyboard.press("Enter")
    tab.locator(f"#search-results a[href*='{page}.html']:not([href*='#'])").click()
    tab.wait_for_url(re.compile(page))


@pytest.mark.parametrize("screen", SCREENS)
def test_a_search_hit_lands_at_the_match(screen, tab):
    visit(tab, "book/index", screen)
    follow_search(tab, "temporaryDirectory folders", "start/quickstart")  # the page has "folder"
    passage = tab.locator("pre", has_text="with TemporaryDirectory")
    expect(passage.locator(".highlighted").first).to_be_in_viewport()
    expect(passage.locator(".highlighted").last).to_have_text("folder")


def test_a_search_hit_unfolds_the_solution_that_holds_it(tab):
    visit(tab, "book/start/forgetting")
    prose = " ".join(each(tab, ".solution section > p", "e.textContent"))
    elsewhere = tab.locator("article").inner_text().lower()  # leaves out what is folded
    word = next(word for word in re.findall(r"\b[a-z]{7,}\b", prose) if word[:5] not in elsewhere)
    follow_search(tab, word, "start/forgetting")
    expect(tab.locator(".solution:not(.toggle-hidden) .highlighted").first).to_be_in_viewport()


@pytest.mark.parametrize("query", ["eq. 14", "Equation 14", "G14"])
def test_search_finds_an_equation_by_its_number(query, tab):
    tab.goto(f"search.html?q={query}")
    first = tab.locator("#search-results li a").first
    expect(first).to_have_attribute("href", re.compile("#equation-eq-g14$"))


def test_an_excerpt_holds_the_pages_own_words(tab):
    tab.goto("search.html?q=bibliography")
    tab.locator(".search-summary", has_text="found").wait_for()
    tab.wait_for_function(
        "[...document.querySelectorAll('#search-results li')].every(e => e.querySelector('p'))"
    )
    excerpts = each(tab, "#search-results .context", "e.textContent")
    assert excerpts  # the word is in a title, which follows the page's buttons
    assert [text for text in excerpts if re.search(r"\.ipynb|\.pdf|Contents|\\\(", text)] == []


def test_the_equation_index_leads_to_the_section_of_each_derivation(tab):
    visit(tab, "book/appendix/equations")
    rows = each(tab, "article tbody tr", "[...e.querySelectorAll('a')].map(a => a.href)")
    assert len(rows) == 31
    for equation, derivation, _ in rows:
        page, section = derivation.split("#")
        html = tab.request.get(page).text().partition(f'<section id="{section}"')[2]
        assert f'id="{equation.partition("#")[2]}"' in html.partition("<section")[0], derivation


def test_a_reference_to_another_pages_equation_names_that_page():
    found = 0
    for page in PAGES:
        article = BeautifulSoup((SITE / f"{page}.html").read_bytes(), "html.parser").article
        for link in article.select("a[href*='.html#equation-']"):
            if re.fullmatch(r"\(\d+\)", link.text):
                other = link["href"].partition("#")[0]
                named = str(link.next_sibling).startswith(" in “")
                assert named or link.find_parent("p").find("a", href=other), (page, link)
                found += 1
    assert found


def test_a_term_links_to_the_glossary_where_it_is_first_used(tab):
    visit(tab, "book/sfl/experiments")
    links = each(tab, "a.first-use", "[e.textContent, e.hash]")
    assert ["mean recall", "#term-mean-recall"] in links
    assert len({anchor for _, anchor in links}) == len(links)
    paragraph = tab.locator("section > p", has_text="mean recall").first
    expect(paragraph.locator("a[href$='#term-mean-recall']")).to_have_count(1)


def test_a_verdicts_link_unfolds_its_figures(tab):
    visit(tab, "book/sfl/experiments", "phone")
    card = tab.locator("div.verdicts .claim").first
    card.get_by_role("link").first.click()
    figure = card.locator(".interval").first.inner_text()
    expect(tab.locator(":target").get_by_text(figure)).to_be_in_viewport()


@pytest.mark.parametrize(("screen", "stacked"), [("desktop", False), ("phone", True)])
def test_two_panels_stack_on_a_phone(screen, stacked, tab):
    visit(tab, "book/sfl/experiments", screen)
    image = tab.locator("#fig-lin-lambda img")
    tab.wait_for_function("image => image.complete", arg=image.element_handle())
    box = image.bounding_box()
    assert (box["height"] > box["width"]) == stacked


@pytest.mark.parametrize(
    ("screen", "prose", "first"),
    [
        ("phone", "The SVM wins.", "SVM"),
        ("phone", "The SVM beats boosting.", "boosting"),
        ("phone", "The SVM, in the last column, wins.", "boosting"),
        ("desktop", "The SVM wins.", "boosting"),
    ],
)
def test_a_phone_shows_a_column_that_the_prose_names(screen, prose, first, tab):
    names = ["boosting", "regression", "perceptron", "neighbors", "SVM"]
    table = pd.DataFrame([names], columns=names).to_html()
    page = (SITE / "book/appendix/bibliography.html").read_text(encoding="utf-8")
    page = page.replace("</h1>", f'</h1><div style="overflow:auto">{table}</div><p>{prose}</p>')
    tab.route(
        "**/bibliography.html", lambda route: route.fulfill(body=page, content_type="text/html")
    )
    visit(tab, "book/appendix/bibliography", screen)
    assert each(tab, "article .dataframe tr", "e.cells[1].textContent") == [first, first]


@pytest.mark.parametrize("screen", SCREENS)
def test_the_menu_leads_to_a_chapter(screen, tab):
    tab.set_viewport_size(SCREENS[screen])
    tab.goto("book/index.html")
    if screen == "phone":
        tab.locator(".primary-toggle:visible").click()
    tab.locator(".bd-docs-nav").get_by_role("link", name="Quick start").click()
    expect(tab.locator("article h1")).to_contain_text("Quick start")


def test_the_drawer_closes_after_a_choice(tab):
    visit(tab, "book/start/quickstart", "phone")
    tab.locator(".secondary-toggle:visible").tap()
    tab.locator("dialog[open]").get_by_role("link", name="Ask why").tap()
    expect(tab.locator("dialog[open]")).to_have_count(0)
    expect(tab.get_by_role("heading", name="Ask why")).to_be_in_viewport()


def test_a_header_button_keeps_the_keyboards_focus(tab):
    visit(tab, "book/index", "phone")
    tab.locator(".primary-toggle:visible").press("Enter")
    tab.keyboard.press("Escape")
    expect(tab.locator(".primary-toggle:visible")).to_be_focused()


def test_a_solution_unfolds(tab):
    visit(tab, "book/start/forgetting")
    solution = tab.locator(".solution").first
    folded = solution.bounding_box()["height"]
    solution.locator(".admonition-title").click(position={"x": 5, "y": 5})
    expect(solution).not_to_have_class(FOLDED)
    assert solution.bounding_box()["height"] > folded
    solution.locator(".toggle-button").press("Enter")
    expect(solution).to_have_class(FOLDED)

    solution.locator(".admonition-title a").click()
    expect(solution).not_to_have_class(FOLDED)
    expect(tab.locator(".exercise:target")).to_be_in_viewport()


def test_a_link_into_a_solution_unfolds_it(tab):
    visit(tab, "book/start/forgetting")
    solution = tab.locator(".solution").last
    tab.goto(f"{tab.url}#{solution.get_attribute('id')}")
    expect(solution).not_to_have_class(FOLDED)


def test_a_figure_opens_larger_by_touch(tab):
    visit(tab, "book/index", "phone")
    image, viewer = tab.locator("article img"), tab.get_by_role("dialog")
    expect(tab.get_by_text("Enlarge")).to_be_visible()
    image.tap()
    assert viewer.locator("img").bounding_box()["width"] > 1.5 * image.bounding_box()["width"]
    expect(viewer).to_contain_text(tab.locator("article .caption-text").inner_text())
    viewer.get_by_role("button", name="Close").tap()
    expect(viewer).to_have_count(0)


def test_a_slider_opens_larger_and_moves_by_keyboard(tab):
    visit(tab, "book/start/forgetting", "phone")
    slider, viewer = tab.locator("article .frame-slider").first, tab.get_by_role("dialog")
    slider.get_by_role("slider").press("End")
    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Enter")
    frames = slider.locator("img")
    expect(viewer.locator("img:visible")).to_have_attribute("alt", frames.last.get_attribute("alt"))

    settle(tab)
    tab.keyboard.press("ArrowRight")
    expect(viewer.locator(".more-left")).to_have_count(1)
    for key in "Tab", "Home":
        tab.keyboard.press(key)
    expect(viewer.locator("img").first).to_be_visible()

    tab.keyboard.press("Escape")
    expect(frames.first).to_be_visible()
    expect(slider.get_by_role("button")).to_be_focused()


def test_the_api_page_lists_a_presets_values(tab):
    visit(tab, "book/use/api")
    tables = tab.locator("dl.method:has(table.preset)").all()
    assert tables
    for table in tables:
        model = resolve_name(table.locator("dt").first.get_attribute("id"))()
        argument, value, _ = table.locator("table.preset td").all_inner_texts()[:3]
        assert value.strip() == repr(getattr(model, argument.strip()))
