"""The report of `passages`, opened as a file in headless Chromium. The texts are model-written."""

import random
import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from likewise.alignment.report import write_passage_report
from likewise.api.passages import find_passages

pytestmark = pytest.mark.slow

HOSTILE = "</script><!--<script>hacked=1</script><img src=x onerror=hacked=1> &amp; {data}"
FERRY = "The ferry leaves the harbour at dawn."
BREAD = "Good bread needs time and a hot oven."
ESSAYS = Path(__file__).parents[2] / "examples" / "essays"
FILLER = "Nothing here is shared.\n" * 200
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 700}


def document(name, text, title=None, common=()):
    return {"id": name, "title": title, "text": text, "common": [span(text, part) for part in common]}


def span(text, part):
    return [text.index(part), text.index(part) + len(part)]


def pair(documents, first, second, *parts, shares=(0.5, 0.25)):
    """Each part is a passage's text, or its two texts if they differ."""
    sides = [(part, part) if isinstance(part, str) else part for part in parts]
    passages = [[*span(documents[first]["text"], a), *span(documents[second]["text"], b), 0.9] for a, b in sides]
    return {
        "document": first,
        "other": second,
        "share": shares[0],
        "other_share": shares[1],
        "longest": max(len(a) for a, _ in sides),
        "passages": passages,
    }


def two(text, other_text, *parts):
    documents = [document("a", text), document("b", other_text)]
    return documents, [pair(documents, 0, 1, *parts)]


def essays():
    documents = [
        document("ana.txt", f"The question.\n{FERRY}\n{FILLER}{BREAD}\n{FILLER}", common=["The question."]),
        document("bo.txt", f"{FILLER}{BREAD}\n{FILLER}{FERRY.replace('dawn', 'noon')}\n{FILLER}"),
        document("c&d #1.txt", BREAD, title="Zoë's essay"),
    ]
    return documents, [
        pair(documents, 0, 1, BREAD, (FERRY, FERRY.replace("dawn", "noon"))),
        pair(documents, 2, 0, BREAD, shares=(1, 0.004)),
        pair(documents, 2, 1, BREAD, shares=(0.998, 0.126)),
    ]


@pytest.fixture
def report(browser, tmp_path):
    """Write a report and open it. It must log no error, and ask for nothing but itself."""
    page, path = browser.new_page(viewport=DESKTOP), tmp_path / "report.html"
    faults, requests = [], set()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: requests.add(request.url.partition("#")[0]))

    def opened(documents, pairs, **more):
        with path.open("wb") as stream:
            write_passage_report(stream, documents, pairs, **{"searched": len(documents), **more})
        page.goto(path.as_uri())
        return page

    yield opened
    assert faults == [] and requests == {path.as_uri()}
    assert page.evaluate("window.hacked") is None
    page.close()


def side(page, index):
    return page.locator(".document").nth(index)


def marked(page, index, selector="mark"):
    return side(page, index).locator(selector).all_text_contents()


def number(page, index, passage):
    return side(page, index).get_by_role("button", name=f"Passage {passage}:")


def test_the_list_gives_both_shares_and_the_longest_passage(report):
    page = report(*essays(), searched=1200, omitted=4, notes=["scan.pdf has no text."])
    expect(page.locator("#summary")).to_have_text(
        "1,200 documents searched. 7 pairs with shared passages. This report holds the first 3."
    )
    expect(page.locator("#notes")).to_have_text("scan.pdf has no text.")
    assert [text.split("\n") for text in page.locator("#pairs a").all_inner_texts()] == [
        ["ana.txt", "50%", "bo.txt", "25%", "2 passages, longest 37 characters"],
        ["Zoë's essay", "100%", "ana.txt", "<1%", "1 passage, longest 37 characters"],
        ["Zoë's essay", "99%", "bo.txt", "13%", "1 passage, longest 37 characters"],
    ]
    assert page.locator(".about b").all_inner_texts() == ["50%", "25%"]
    assert marked(page, 0, ".common") == ["The question."]
    expect(page.get_by_label("Legend")).to_contain_text("Not counted")


def test_a_report_with_no_pairs_says_so_and_keeps_its_notes(report):
    page = report([], [], searched=1, notes=["scan.pdf has no text."])
    expect(page.locator("main")).to_have_text("No shared passages were found.")
    expect(page.locator("#summary")).to_have_text("1 document searched. 0 pairs with shared passages.")
    expect(page.locator("#notes")).to_be_visible()


@pytest.mark.parametrize(("typed", "count"), [("ZOE", 2), ("c&d", 2), ("bo ana", 1), ("nobody", 0)])
def test_the_filter_matches_ids_and_titles(report, typed, count):
    page = report(*essays())
    page.get_by_label("Filter pairs by name").fill(typed)
    expect(page.locator("#pairs a")).to_have_count(count)
    expect(page.locator("#matching")).to_have_text(f"{count} of 3 pairs")


def test_the_address_names_the_pair(report):
    page = report(*essays())
    page.locator("#pairs a").nth(2).click()
    expect(page).to_have_url(re.compile(r"#id=c%26d\+%231\.txt&other_id=bo\.txt$"))
    page.reload()
    expect(page.locator("h3")).to_have_text(["Zoë's essay c&d #1.txt", "bo.txt"])
    expect(page.locator("#pairs [aria-current]")).to_contain_text("13%")
    page.go_back()
    expect(page.locator("h3")).to_have_text(["ana.txt", "bo.txt"])


def test_a_long_name_keeps_its_end(report):
    documents = [document(f"{'folder/' * 30}{name}", FERRY) for name in ("ana.txt", "bo.txt")]
    page = report(documents, [pair(documents, 0, 1, FERRY)])
    expect(page.locator("#pairs bdi")).to_have_text([re.compile("…[a-z/]+/ana.txt"), re.compile("…[a-z/]+/bo.txt")])
    assert page.locator("h3 bdi").first.get_attribute("title") == documents[0]["id"]


def test_offsets_count_code_points(report):
    text = f"😀👩‍👩‍👧 e\u0301 Intro.\r\n{FERRY} 𠮷 End."
    documents = [document("a", text, common=["Intro."]), document("b", f"𝒜𝒜 {FERRY}😀")]
    page = report(documents, [pair(documents, 0, 1, FERRY)])
    assert marked(page, 0) == marked(page, 1) == [FERRY]
    assert marked(page, 0, ".common") == ["Intro."]
    assert side(page, 0).text_content() == text


def test_markup_stays_text(report):
    documents = [document(HOSTILE, f"a {HOSTILE}"), document("not utf-8 \udce9", HOSTILE, title=HOSTILE)]
    page = report(documents, [pair(documents, 0, 1, HOSTILE)], notes=[HOSTILE])
    page.locator("#pairs a").click()
    assert marked(page, 0) == marked(page, 1) == page.locator("#notes li").all_text_contents() == [HOSTILE]
    assert page.locator("#pairs bdi").all_text_contents() == [HOSTILE, HOSTILE]
    assert page.locator("img").count() == 0 and page.locator("script").count() == 2
    policy = page.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'; script-src 'sha256-") and "unsafe" not in policy


@pytest.mark.parametrize(
    ("text", "other_text", "changed", "other_changed"),
    [
        ("The ferry leaves at dawn.", "At dawn the boat leaves.", ["ferry"], ["boat"]),
        ("It is late and it is cold.", "It was late and it is cold.", ["is"], ["was"]),
        ("私は毎朝コーヒーを飲みます", "私は毎朝紅茶を飲みます", ["コーヒー"], ["紅茶"]),
        ("ذهب الولد إلى المدرسة صباحا", "ذهب الطالب إلى المدرسة صباحا", ["الولد"], ["الطالب"]),
    ],
)
def test_changed_words_are_told_from_shared_ones(report, text, other_text, changed, other_changed):
    page = report(*two(text, other_text, (text, other_text)))
    found = [[part.strip() for part in marked(page, index, "mark:not(.same)")] for index in (0, 1)]
    assert found == [changed, other_changed]


def test_the_marked_text_is_the_share(report):
    own = "Nobody on board had ever seen whales near this lighthouse before. "
    before, after = (ESSAYS / "elif.txt").read_text(encoding="utf-8").strip().rsplit(". ", 1)
    copy = f"{before}. {own}{after}".replace("o", "\u043e")
    documents, pairs, _ = find_passages([[copy, f"{before}. {after}"]], {}).for_drawing()
    page = report(documents, pairs)
    assert "".join(marked(page, 0)) == "".join(marked(page, 0, "mark.same")) != copy
    assert len("".join(marked(page, 0))) == len(copy) - len(own)
    assert pairs[0]["share"] == pytest.approx(1 - len(own) / len(copy), abs=0.005)


def test_overlapping_passages_keep_the_text_whole_and_each_can_be_reached(report):
    text = f"{FERRY} {BREAD}"
    page = report(*two(text, f"{text}\n{FILLER}{BREAD.upper()}", text, (BREAD, BREAD.upper())))
    assert side(page, 0).text_content() == "".join(marked(page, 0)) == text
    for passage in (2, 1):
        side(page, 0).locator("mark").last.click()
        expect(number(page, 1, passage)).to_be_focused()


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_a_click_on_a_passage_brings_up_its_partner(report, size):
    page = report(*essays())
    page.set_viewport_size(size)
    page.locator("#pairs a").first.click()
    side(page, 0).get_by_text(BREAD).click()
    expect(number(page, 1, 2)).to_be_focused()
    for index in (0, 1):
        expect(side(page, index).get_by_text(BREAD)).to_be_in_viewport()
        assert marked(page, index, "mark.current") == [BREAD]
    page.get_by_label("Next passage").click()
    expect(page.locator(".place")).to_have_text("Passage 1 of 2, score 0.90")
    for index in (0, 1):
        expect(number(page, index, 1)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == size["width"]


def test_the_keyboard_alone_is_enough(report):
    page = report(*essays())

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab")
    expect(page.locator("#filter")).to_be_focused()
    press("Tab", "ArrowDown", "Enter")
    expect(page.locator("h3").last).to_have_text("ana.txt")
    press("Shift+Tab", "Home", "Enter", "Tab", "Tab", "Enter")
    expect(page.locator(".place")).to_contain_text("Passage 2 of 2")
    press("Tab", "Tab", "Enter")
    expect(number(page, 1, 1)).to_be_focused()
    press("n", "Space")
    expect(number(page, 0, 2)).to_be_focused()
    expect(number(page, 1, 2)).to_be_in_viewport()


def test_lines_are_kept_and_each_runs_in_its_own_direction(report):
    lines = ["Left to right.", "שלום לכולם", "A third line.", "A fourth line."]
    text = f"{lines[0]}\r\n{lines[1]}\r{lines[2]}\f{lines[3]}"
    page = report(*two(text, text, *lines))
    boxes = [mark.bounding_box() for mark in side(page, 0).locator("mark").all()]
    assert len({box["y"] for box in boxes}) == 4
    whole = side(page, 0).bounding_box()
    assert [box["x"] > whole["x"] + whole["width"] / 2 for box in boxes] == [False, True, False, False]


def test_paper_gets_the_whole_texts_in_light_colours(report):
    page = report(*essays())
    page.emulate_media(media="print", color_scheme="dark")
    assert side(page, 1).evaluate("text => text.scrollHeight === text.clientHeight && text.clientHeight > 5000")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_fault(report, scheme, size):
    page = report(*essays(), notes=["scan.pdf has no text."])
    page.set_viewport_size(size)
    page.emulate_media(color_scheme=scheme)
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()


def test_a_thousand_pairs_and_a_book(report):
    words = random.Random(0).choices([f"word{count}" for count in range(5000)], k=57_000)
    book = " ".join(words)
    documents = [document("book", book), document("copy", book), *(document(f"d{n}", book[:50]) for n in range(999))]
    pairs = [pair(documents, 0, 1, book), *(pair(documents, n, 0, book[:50]) for n in range(2, 1001))]
    page = report(documents, pairs)
    assert len(book) > 499_000 and marked(page, 1, "mark.same") == [book]
    expect(page.locator("#pairs a")).to_have_count(1000)
    page.locator("#pairs a").last.click()
    expect(page.locator("h3")).to_have_text(["d998", "book"])
