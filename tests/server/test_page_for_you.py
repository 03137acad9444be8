"""The screen "For you", in a browser."""

import io
import json
import re
import subprocess
import sys
import zipfile

import polars as pl
import pytest
from pages import DESKTOP, HOSTILE, PHONE, assert_accessible, opened, tab_to
from playwright.sync_api import expect

from likewise import Collection

pytestmark = pytest.mark.slow

FILMS = "examples/films.csv"
EXPORT = (
    "Date,Name,Year,Letterboxd URI,Rating\n"
    "2020-01-01,Alien,1979,a,5\n2020-01-02,Toy Story,1995,b,1\n2020-01-03,Jawz,1975,c,4.5\n"
    f"2020-01-04,{HOSTILE},2001,d,3\n"
)


@pytest.fixture(scope="module")
def site(serve):
    return serve(FILMS) + "/?screen=for-you"


@pytest.fixture(scope="module")
def by_command(tmp_path_factory):
    """The command's titles, once the misspelled one is corrected."""
    path = tmp_path_factory.mktemp("export") / "ratings.csv"
    path.write_text(EXPORT.replace("Jawz", "Jaws"), encoding="utf-8")
    command = [sys.executable, "-m", "likewise", "recommend", FILMS, "--ratings", path, "-k", "12", "--format", "json"]
    return [row["title"] for row in json.loads(subprocess.run(command, capture_output=True, check=True).stdout)]


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_an_export_to_a_list_and_back(browser, site, by_command, size):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("ratings.csv", EXPORT)
        archive.writestr("watched.csv", "")
    with opened(browser, site, size=size) as page:
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose a file").press("Enter")
        chooser.value.set_files({"name": "letterboxd.zip", "mimeType": "application/zip", "buffer": packed.getvalue()})
        expect(page.locator(".account")).to_contain_text(
            "Found 2 of its 4 rows in this collection. 2 rows had no match."
        )
        expect(page.locator(".unjoined")).to_contain_text(HOSTILE)
        page.get_by_role("button", name="Use Jaws (1975)").click()
        titles = page.locator(".card h3 a")
        expect(titles).to_have_text(by_command)
        expect(page.locator(".card", has_text="Ripley joins marines").locator(".because")).to_contain_text(
            "liked Alien"
        )
        expect(page.locator(".because", has_text="Toy Story")).to_have_count(0)
        assert_accessible(page)
        titles.first.click()
        expect(page.locator(".account")).to_have_count(0)
        page.go_back()
        expect(titles).to_have_text(by_command)
        page.reload()
        expect(titles).to_have_text(by_command)
        page.get_by_role("button", name="Forget my ratings").press("Enter")
        expect(titles).to_have_count(0)
        assert "Alien" not in page.evaluate("JSON.stringify(sessionStorage)")
        assert_accessible(page)
        page.keyboard.press("Enter")  # on Undo
        expect(titles).to_have_text(by_command)
        page.reload()
        expect(titles).to_have_text(by_command)


def test_picking_titles_by_keyboard(browser, site):
    with opened(browser, site) as page:
        tab_to(page, page.get_by_label("Or pick titles"))
        page.keyboard.type("alien\n")
        titles, chips = page.locator(".card h3 a"), page.locator(".chips li")
        expect(titles.first).to_have_text("Aliens")
        page.keyboard.type("toy story")
        expect(page.locator(".found li").first).to_contain_text("Toy Story (1995)")
        for name in ("Dislike Toy Story (1995)", "Seen Aliens (1986)"):
            tab_to(page, page.get_by_role("button", name=name).first)
            page.keyboard.press("Enter")
            expect(page.locator(".cards")).to_have_attribute("aria-busy", "false")
        expect(chips).to_have_text(["likedAlien (1979)×", "dislikedToy Story (1995)×", "seenAliens (1986)×"])
        expect(titles.first).not_to_have_text("Aliens")
        expect(titles.first).to_be_focused()
        tab_to(page, page.get_by_role("button", name="Show more"))
        page.keyboard.press("Enter")
        expect(titles.nth(12)).to_be_focused()


def test_a_dropped_file_is_read_and_a_bad_one_changes_nothing(browser, site):
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    with opened(browser, site, refusals=[400]) as page:
        page.locator(".drop").wait_for()
        page.evaluate(drop, ["liked.txt", "Alien\n"])
        expect(page.locator(".because").first).to_have_text("Because you liked Alien")
        for name, text, message in (
            ("a.csv", "", "is empty"),
            ("a.xlsx", "x", "as CSV"),
            ("a.csv", "x,y\na,1", "No column"),
        ):
            page.evaluate(drop, [name, text])
            expect(page.get_by_role("alert")).to_contain_text(message)
        expect(page.locator(".card")).to_have_count(12)


def upload(page, text, name="ratings.csv"):
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})
    expect(page.locator(".account h2")).to_have_text(name)
    expect(page.locator(".cards")).to_have_attribute("aria-busy", "false")


def click_twice(page, name, exact=False):
    """A double click that is slow enough for the page to change between its clicks."""
    page.get_by_role("button", name=name, exact=exact).first.click()
    expect(page.locator(".cards")).to_have_attribute("aria-busy", "false")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    expect(page.locator(".cards")).to_have_attribute("aria-busy", "false")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_double_click_counts_once(browser, site, size):
    with opened(browser, site, size=size) as page:
        picks, cards, account = page.locator(".picks li"), page.locator(".card"), page.locator(".account")
        upload(page, EXPORT)
        click_twice(page, "Use Jaws")
        expect(account).to_contain_text("taken as Jaws")
        click_twice(page, "Undo Jawz")
        expect(account).not_to_contain_text("taken as Jaws")
        for count, opinion in enumerate(("Like", "Dislike", "Seen"), 1):
            click_twice(page, re.compile(f"^{opinion} "))
            expect(picks).to_have_count(count)
        page.get_by_label("Or pick titles").fill("toy story 2")
        expect(page.locator(".found li").first).to_contain_text("Toy Story 2")
        click_twice(page, re.compile("^Like Toy Story 2"))
        expect(picks).to_have_count(4)
        click_twice(page, "Show more")
        expect(cards).to_have_count(24)
        click_twice(page, re.compile(r"^Remove .*\(\d{4}\)"))
        expect(picks).to_have_count(3)
        click_twice(page, page.locator(".tag").first.inner_text(), exact=True)
        expect(page.locator(".filters li")).to_have_count(1)
        click_twice(page, "Remove the filter")
        for name in ("Remove file", "Forget my ratings"):
            click_twice(page, name)
            expect(account).to_be_hidden()
            click_twice(page, "Undo", exact=True)
            expect(account).to_be_visible()
            expect(picks).to_have_count(3)


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_tag_filters_the_ranked_list_and_back_undoes_it(browser, site, size):
    films = Collection(FILMS)
    whole, horror = (
        films.recommend({"Alien": 5}, scale=(1, 5), k=12, where=where)["title"].to_list()
        for where in (None, "genres has 'horror'")
    )
    with opened(browser, site, size=size) as page:
        titles, chips = page.locator(".card h3 a"), page.locator(".filters li")
        page.get_by_label("Or pick titles").fill("alien")
        page.keyboard.press("Enter")
        expect(titles).to_have_text(whole)
        tab_to(page, page.locator(".tag", has_text="horror").first)
        page.keyboard.press("Enter")
        expect(titles).to_have_text(horror)
        expect(chips).to_contain_text("horror", ignore_case=True)
        expect(chips.get_by_role("button")).to_be_focused()
        expect(chips).to_be_in_viewport()
        assert_accessible(page)
        page.reload()
        expect(titles).to_have_text(horror)
        page.go_back()
        expect(titles).to_have_text(whole)
        expect(chips).to_have_count(0)
        page.go_forward()
        chips.get_by_role("button").press("Enter")
        expect(titles).to_have_text(whole)


def test_a_like_on_a_films_own_page_is_on_the_list(browser, site):
    with opened(browser, site.replace("screen=for-you", "to=Alien")) as page:
        page.locator(".subject").get_by_role("button", name=re.compile("^Like")).click()
        page.get_by_role("link", name="For you").click()
        expect(page.locator(".picks li")).to_have_text(["likedAlien (1979)×"])
        expect(page.locator(".card h3 a").first).to_have_text("Aliens")
        page.get_by_role("button", name="Remove Alien").click()
        page.go_back()
        like = page.locator(".subject").get_by_role("button", name=re.compile("^Like"))
        expect(like).to_have_attribute("aria-pressed", "false")


def test_a_film_of_another_year_is_not_offered_as_the_same(browser, site):
    with opened(browser, site) as page:
        upload(page, "Name,Year,Rating\nAlien,1979,5\nJaws,2021,4\nPaws,1997,4\n")
        expect(page.locator(".unjoined small")).to_have_text(
            ["not in this collection, which has only Jaws (1975)", "not in this collection"]
        )
        page.get_by_role("button", name="It is the same").click()
        expect(page.locator(".unjoined")).to_contain_text("taken as Jaws (1975)")


@pytest.mark.parametrize("count", [1, 28, 70])
def test_why_names_most_of_the_score_in_plain_words(browser, site, count):
    rated = pl.read_csv(FILMS).sample(count, seed=0).select("title", "year")
    with opened(browser, site) as page:
        upload(page, rated.with_columns(rating=pl.Series([5, 4, 5, 1] * count)[:count]).write_csv())
        reasons = page.locator(".why ul").evaluate_all(
            "(all) => all.map((list) => [...list.children].map((row) => [...row.children].map((e) => e.textContent)))"
        )
        assert len(reasons) == 12
        for *lines, (_, score) in reasons:
            assert sum(float(share) for _, share in lines) == pytest.approx(float(score))
            assert not [words for words, _ in lines if re.search(r"~|\(other|the rest|Your other ratings", words)]
            assert sum(abs(float(share)) for words, share in lines if "other words" in words) < float(score) / 10
