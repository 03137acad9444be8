"""The four jobs in a browser, from the drop to the downloaded file. The rows are model-written."""

import shutil
import zipfile
from pathlib import Path

import openpyxl
import pytest
from pages import DESKTOP, HOSTILE, PHONE, assert_accessible, opened, tab_to
from playwright.sync_api import expect

import likewise

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples"
WORK = {"timeout": 90_000}  # milliseconds, for what a job's process does
HOSTILE_NAME = "<img src=x onerror=window.hacked=1>"


@pytest.fixture(scope="module")
def site(serve):
    return serve("--upload-size", 1)


class Person:
    """On a desktop they drop files and use the keyboard alone. On a phone they choose files, and click all twice."""

    def __init__(self, page, size, folder):
        self.page, self.uses_keys, self.folder = page, size is DESKTOP, folder

    def press(self, name, role="button"):
        target = self.page.get_by_role(role, name=name).first
        expect(target).to_be_visible(**WORK)
        if self.uses_keys:
            tab_to(self.page, target)
            self.page.keyboard.press("Enter")
        else:
            target.dblclick(delay=30)

    def give(self, *paths):
        if self.uses_keys:
            drop(self.page, {path.name: path.read_bytes() for path in paths})
        else:
            with self.page.expect_file_chooser() as chooser:
                self.press("Choose")
            chooser.value.set_files(paths)
        expect(self.page.get_by_label("Your files").get_by_role("listitem")).to_have_count(len(paths))

    def begin(self, task, *paths):
        self.sees("What do you want to do?")
        self.press(task, "link")
        self.sees(task)
        self.give(*paths)
        self.sees(task)

    def sees(self, heading):
        """The screen has this heading, also after a reload, and is accessible."""
        for step in (self.page.reload, lambda: assert_accessible(self.page)):
            expect(self.page.get_by_role("heading", level=1)).to_contain_text(heading, **WORK)
            step()

    def download(self, name):
        with self.page.expect_download(**WORK) as download:
            self.press(name)
        download.value.save_as(path := self.folder / download.value.suggested_filename)
        return path


def drop(page, files):
    expect(page.get_by_label("Add files")).to_be_visible()
    page.evaluate(
        """(files) => {
            const dataTransfer = new DataTransfer();
            for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
            document.querySelector(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [[name, list(content)] for name, content in files.items()],
    )


def cells(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path)}


def by_command(run, folder, *arguments):
    assert run(*arguments, "-o", folder / "by-command.xlsx").status == 0
    return cells(folder / "by-command.xlsx")


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_clean_a_list(browser, site, size, run, tmp_path):
    files = [tmp_path / f"{HOSTILE_NAME}.csv", EXAMPLES / "exports" / "shop.csv"]
    files[0].write_text((EXAMPLES / "customers.csv").read_text().replace("Anna", f"Anna {HOSTILE}"))
    with opened(browser, site, size=size) as page:
        person, downloads = Person(page, size, tmp_path), []
        page.on("download", downloads.append)
        person.begin("Clean a list", *files)
        person.press("Check the columns", "link")
        expect(page.get_by_label("What phone holds")).to_have_value("phone", **WORK)
        expect(page.locator("main")).to_contain_text("Anna <script>")
        with page.expect_response("**/options"):
            page.get_by_label("What city holds").select_option("ignore")
        person.sees("Check the columns")
        expect(page.get_by_label("What city holds")).to_have_value("ignore")
        person.press("Clean the list")
        person.sees("Are these two the same?")
        first = cells(person.download("Download the cleaned list"))
        assert first == by_command(run, tmp_path, "merge", *files, "--kind", "city:ignore")
        expect(page.locator(".outcome")).to_contain_text(f"rows become {len(first['Merged']) - 1}.")

        person.press("Yes")
        expect(page.locator(".progress")).to_have_text("1 answered: 1 yes, 0 no")
        page.go_back()
        person.sees("Check the columns")
        page.go_back()
        person.sees("Clean a list")
        person.press("3. Result", "link")
        expect(page.locator(".progress")).to_have_text("1 answered: 1 yes, 0 no")
        answers, result = person.download("Download the answers"), cells(person.download("Download the cleaned list"))
        assert result == by_command(run, tmp_path, "merge", *files, "--kind", "city:ignore", "--decisions", answers)
        assert result != first
        assert len(downloads) == 3

        person.press("Undo")
        expect(page.locator(".progress")).to_have_text("0 answered: 0 yes, 0 no")
        page.locator(".result input").set_input_files(answers)
        expect(page.locator(".progress")).to_have_text("1 answered: 1 yes, 0 no")
        person.press("Remove my files")
        assert_accessible(page)
        person.press("Remove them")
        person.sees("What do you want to do?")
        expect(page.get_by_text("Go on with")).to_have_count(0)
        assert page.evaluate("Object.keys({ ...localStorage, ...sessionStorage })") == ["browser-key"]


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_match_two_tables(browser, site, size, run, tmp_path):
    files = EXAMPLES / "invoices.csv", EXAMPLES / "suppliers.csv"
    with opened(browser, site, size=size) as page:
        person = Person(page, size, tmp_path)
        person.begin("Match two tables", *files[::-1])
        person.press("Swap the tables")
        expect(page.get_by_role("listitem").first).to_contain_text("invoices.csv Your table")
        person.press("Check the columns", "link")
        person.sees("Check the columns")
        expect(page.get_by_role("rowheader").first).to_have_text("suppliercompared with name")
        person.press("Match the tables")
        person.sees("Do these two match?")
        person.press("No")
        expect(page.locator(".progress")).to_have_text("1 answered: 0 yes, 1 no")
        answers, result = person.download("Download the answers"), person.download("Download the joined table")
        assert result.name == "invoices-matched.xlsx"
        assert cells(result) == by_command(run, tmp_path, "match", *files, "--join", "--decisions", answers)


def as_word(path, text):
    body = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in text.splitlines())
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(path, "w") as package:
        package.writestr("word/document.xml", f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>')


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_check_for_copied_passages(browser, site, size, run, tmp_path):
    folder = shutil.copytree(EXAMPLES / "essays", tmp_path / "essays")
    as_word(folder / f"{HOSTILE_NAME}.docx", (folder / "amara.txt").read_text())
    (folder / "amara.txt").unlink()
    with opened(browser, site, size=size) as page:
        person = Person(page, size, tmp_path)
        person.begin("Check for copied passages", *folder.iterdir())
        person.press("Look for copied passages", "link")
        person.sees("3 pairs of documents share passages")
        expect(page.get_by_role("cell").first).to_contain_text(HOSTILE_NAME)
        assert run("passages", folder, "-o", expected := tmp_path / "by-command.html").status == 0
        assert person.download("Download the report").read_text() == expected.read_text()
        page.go_back()
        person.sees("Check for copied passages")


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_explore_a_table(browser, site, size, run, tmp_path):
    source = EXAMPLES / "customers.csv"
    with opened(browser, site, size=size) as page:
        person = Person(page, size, tmp_path)
        person.begin("Explore a table", source)
        person.press("Explore it", "link")
        person.sees("customers.csv")
        page.go_back()
        expect(page.get_by_role("heading", level=1)).to_have_text("Explore a table")
        page.go_forward()
        person.press("Anna Petrov", "link")
        expected = likewise.Collection(source).similar("id:C01", k=12)["title"].to_list()
        expect(page.locator("#cards h3")).to_have_text(expected)
        page.reload()
        person.press("Review", "link")
        assert cells(person.download("Download the cleaned list")) == by_command(run, tmp_path, "merge", source)
        person.press("Your file", "link")
        person.press("Remove customers.csv")
        expect(page.get_by_role("listitem")).to_have_count(0)


@pytest.mark.parametrize(("task", "files"), [("clean", 3), ("match", 2), ("passages", 5), ("explore", 1)])
def test_each_job_has_an_example(browser, site, task, files):
    with opened(browser, f"{site}/?task={task}") as page:
        page.get_by_role("button", name="Try an example").dblclick()
        expect(page.get_by_role("listitem")).to_have_count(files)
        page.get_by_role("link", name="Result").click()
        expect(page.locator("main table, #cards .card, .outcome").first).to_be_visible(**WORK)
        page.goto(site)
        page.get_by_role("button", name="Remove").dblclick()  # there is one job, and so one button
        page.get_by_role("button", name="Remove them").dblclick()
        expect(page.get_by_text("Go on with")).to_have_count(0)


def test_refusals_cancelling_and_another_browser(browser, site):
    with opened(browser, f"{site}/?task=clean", refusals=[400]) as page:
        drop(page, {"photo.png": b"\x89PNG", "large.csv": b"x" * 1_000_001, "broken.xlsx": b"not a workbook"})
        expect(page.get_by_role("alert")).to_contain_text("photo.png is not a table")
        expect(page.get_by_role("alert")).to_contain_text("With large.csv, the files are past the limit of 1 MB")
        expect(page.get_by_role("listitem")).to_have_count(1)
        with opened(browser, page.url, refusals=[404]) as other:
            expect(other.get_by_role("alert")).to_contain_text("This browser has no such job")
            other.get_by_role("link", name="Go to the first page").click()
            expect(other.get_by_role("heading", level=1)).to_have_text("What do you want to do?")
            assert "broken" not in other.content()

        # The page is not told that the work is done, so it waits for as long as the test needs.
        page.route("**/api/jobs/*", lambda route: route.fulfill(json=route.fetch().json() | {"step": "Comparing"}))
        page.get_by_role("link", name="Check the columns").click()
        expect(page.get_by_role("status")).to_have_text("Comparing…")
        assert_accessible(page)
        page.get_by_role("button", name="Cancel").dblclick()
        expect(page.get_by_role("listitem")).to_contain_text("broken.xlsx")
        page.unroute_all(behavior="wait")
        page.get_by_role("link", name="Check the columns").click()
        expect(page.get_by_role("alert")).to_contain_text("broken.xlsx", **WORK)
        assert_accessible(page)


def test_a_sheet_can_be_chosen_and_ids_may_repeat(browser, site, run, tmp_path):
    book, files = openpyxl.Workbook(), (EXAMPLES / "invoices.csv", tmp_path / "book.xlsx")
    sheets = {"Old": [("id", "firm"), (1, "Zenith Bakery")], "Empty": []}
    sheets["Now"] = [("id", "name"), (1, "Northwind Trading"), (1, "Quill Stationery"), (2, "Blue Harbour Logistics")]
    for name, rows in sheets.items():
        list(map(book.create_sheet(name).append, rows))
    book.save(files[1])
    with opened(browser, f"{site}/?task=match") as page:
        person, sheet = Person(page, DESKTOP, tmp_path), page.get_by_label("Sheet of book.xlsx")
        person.give(*files)
        person.press("Check the columns", "link")
        expect(page.locator("main")).to_contain_text("Zenith Bakery", **WORK)
        sheet.select_option("Empty")
        expect(page.get_by_role("alert")).to_contain_text("book.xlsx is empty in the sheet Empty", **WORK)
        person.press("Go back", "link")
        person.press("Check the columns", "link")
        expect(sheet).to_have_value("", **WORK)
        sheet.select_option("Now")
        expect(page.locator("main section").last).to_contain_text("Quill Stationery", **WORK)
        person.press("Match the tables")
        expected = by_command(run, tmp_path, "match", *files, "--join", "--sheet", "=Now", "--id", "none")
        assert cells(person.download("Download the joined table")) == expected
