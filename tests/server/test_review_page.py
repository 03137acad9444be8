"""The review screen, in a browser."""

import csv
import shlex
from pathlib import Path

import openpyxl
import pytest
from pages import DESKTOP, HOSTILE, PHONE, assert_accessible, opened, tab_to
from playwright.sync_api import expect

import likewise

pytestmark = pytest.mark.slow

CUSTOMERS = Path(__file__).parents[2] / "examples" / "customers.csv"


@pytest.fixture(scope="module")
def desk(serve, tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    (source := folder / "customers.csv").write_text(CUSTOMERS.read_text().replace("Maria", f"Maria {HOSTILE}"))
    return serve(source, "--decisions", folder / "answers.csv"), source, folder / "answers.csv"


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_a_whole_review(browser, desk, size, run, tmp_path, monkeypatch):
    site, source, path = desk
    path.unlink(missing_ok=True)

    def first(**options):
        return list(likewise.Collection(source).duplicates(review=1, **options).row(0)[:2])

    def answers():
        return [row[:3] for row in list(csv.reader(path.read_text().splitlines()))[1:] if row[2]]

    with opened(browser, f"{site}/?screen=review", size=size) as page:
        ids, said = page.locator("thead th:not(:first-child)"), page.locator(".said")

        def press(name, saying):
            if size is PHONE:
                page.get_by_role("button", name=name, exact=True).click()
            else:
                page.keyboard.press(name[0].lower())
            expect(said).to_contain_text(saying)

        expect(ids).to_have_text(one := first())
        expect(page.locator("mark").first).to_be_visible()
        assert_accessible(page)
        press("Yes", "Saved yes")
        expect(ids).to_have_text(two := first(decisions=path))
        press("Skip", "Skipped")
        expect(ids).not_to_have_text(two)
        page.reload()
        expect(page.locator(".progress")).to_contain_text("1 answered: 1 yes, 0 no · 1 skipped")
        press("Undo", "Took back the skip")
        expect(ids).to_have_text(two)
        press("No", "Saved no")
        assert answers() == [[*one, "yes"], [*two, "no"]]
        tab_to(page, page.get_by_role("button", name="Undo"))
        page.keyboard.press("Enter")
        expect(said).to_contain_text("Took back the no")
        page.locator("#q").press("y")
        expect(ids).to_have_text(two)
        assert answers() == [[*one, "yes"]]
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the cleaned list").click()
        monkeypatch.chdir(tmp_path)
        assert run(*shlex.split(page.locator("main code").text_content())[1:]).status == 0
        download.value.save_as("downloaded.xlsx")
        own, other = (list(openpyxl.load_workbook(f"{name}.xlsx").active.values) for name in ("downloaded", "cleaned"))
        assert own == other


def test_an_answer_that_another_reviewer_has_contradicted_is_not_saved(browser, desk):
    site, _, path = desk
    path.unlink(missing_ok=True)
    with opened(browser, f"{site}/?screen=review", refusals=[400]) as page:
        expect(page.locator("table")).to_be_visible()
        own, other = page.locator("thead th:not(:first-child)").all_inner_texts()
        path.write_text(f"id,other_id,label\n{own},{other},no\n")
        page.keyboard.press("y")
        expect(page.get_by_role("alert")).to_contain_text("Not saved. That contradicts the answer no")
        page.keyboard.press("s")
        expect(page.locator(".progress")).to_contain_text("0 yes, 1 no")


@pytest.mark.parametrize("has_file", [True, False])
def test_earlier_answers_in_two_tabs(browser, desk, serve, has_file):
    desk[2].unlink(missing_ok=True)
    address = f"{desk[0] if has_file else serve(desk[1])}/?screen=review"
    with opened(browser, address, size=PHONE, refusals=[400]) as page:
        (other := page.context.new_page()).goto(address)
        expect(other.locator("table")).to_be_visible()
        expect(page.locator(".keeping")).to_contain_text("restart")
        yes = page.get_by_role("button", name="Yes", exact=True)
        place = yes.bounding_box()
        yes.dblclick(delay=300)
        expect(page.locator(".progress")).to_have_text("1 answered: 1 yes, 0 no")
        assert yes.bounding_box() == place

        other.keyboard.press("n")
        expect(other.get_by_role("alert")).to_contain_text("contradicts the answer yes")
        other.get_by_text("Earlier answers", exact=True).click()
        other.get_by_role("button", name="Change to no").dblclick()
        expect(other.locator(".progress")).to_have_text("1 answered: 0 yes, 1 no")
        expect(other.get_by_role("button", name="Change to yes")).to_be_focused()
        assert_accessible(other)
        page.get_by_role("link", name="Explore").click()
        page.go_back()
        expect(page.locator(".progress")).to_have_text("1 answered: 0 yes, 1 no")
        other.get_by_role("button", name="Take back").dblclick()
        expect(other.locator(".earlier")).to_contain_text("There are none yet")
        page.get_by_role("button", name="Skip", exact=True).dblclick(delay=300)
        expect(page.locator(".progress")).to_have_text("0 answered: 0 yes, 0 no · 1 skipped")
