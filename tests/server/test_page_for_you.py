"""The screen "For you", in a browser."""

import io
import json
import subprocess
import sys
import zipfile

import pytest
from pages import DESKTOP, HOSTILE, PHONE, assert_accessible, opened, tab_to
from playwright.sync_api import expect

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
        page.get_by_role("button", name="Forget my ratings").click()
        expect(titles).to_have_count(0)
        assert "Alien" not in page.evaluate("JSON.stringify(sessionStorage)")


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
