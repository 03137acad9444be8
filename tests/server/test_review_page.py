"""The review screen, in a browser."""

import csv
from pathlib import Path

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
def test_a_whole_review(browser, desk, size):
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
        expect(page.locator("main code")).to_contain_text("likewise duplicates customers.csv --decisions answers.csv")


def test_an_answer_that_another_reviewer_has_contradicted_is_not_saved(browser, desk):
    site, _, path = desk
    path.unlink(missing_ok=True)
    with opened(browser, f"{site}/?screen=review", refusals=[400]) as page:
        expect(page.locator("table")).to_be_visible()
        own, other = page.locator("thead th:not(:first-child)").all_inner_texts()
        path.write_text(f"id,other_id,label\n{own},{other},no\n")
        page.keyboard.press("y")
        expect(page.get_by_role("alert")).to_contain_text("Not saved. These answers contradict each other")
        page.keyboard.press("s")
        expect(page.locator(".progress")).to_contain_text("0 yes, 1 no")
