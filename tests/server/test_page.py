"""The screens `start` and `explore`, in headless Chromium. The texts are model-written."""

import json
from urllib.parse import urlencode

import pytest
from pages import DESKTOP, HOSTILE, PHONE, assert_accessible, opened, tab_to
from playwright.sync_api import expect

import likewise

pytestmark = pytest.mark.slow

TOKEN = "a+b/c=="
PARAGRAPHS = [f"Day {day} passed with rain over the quiet hills and the long valley road." * 4 for day in range(400)]
ARTICLE = "\n\n".join(["Notes from the coast", "A lighthouse stood there.", *PARAGRAPHS, "At last, two lighthouses."])
NOTES = [
    {"id": "N1", "text": ARTICLE},
    {"id": "N2", "text": "Crash when <table> is empty"},
    {"id": "N3", "text": f"<p>The keeper</p><p>A <b>lighthouse</b> &amp; a boat</p><p>{'x' * 200}</p>"},
    {"id": "N4", "text": "灯台の近くで船を見た。"},
]
PLAYS = """id,title,text,Star1,Star2,status,poster
a,Heat,a robbery in the city,Al Pacino,Val Kilmer,open,http://127.0.0.1:{port}/static/icon.svg
b,Heat,a robbery in the desert,Ann Lee,Al Pacino,closed,javascript:window.hacked=1
c,Rain,a robbery in the rain,Ann Lee,Bo Chan,open,
d,Snow,a robbery in the snow,Bo Chan,Val Kilmer,open,
"""


@pytest.fixture(scope="module")
def films_path(films_csv, tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "films.csv"
    path.write_text(films_csv.read_text() + f"999,{HOSTILE},1980,{HOSTILE},Sigourney Weaver,Horror,A crew {HOSTILE}\n")
    return path


@pytest.fixture(scope="module")
def site(serve, films_path):
    return serve(films_path)


@pytest.fixture(scope="module")
def notes(serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("notes") / "notes.jsonl"
    path.write_text("\n".join(map(json.dumps, NOTES)))
    return serve(path, "--text", "text", "--token", TOKEN)


def titles(page):
    return page.locator("#cards h3 a")


def chips(page):
    return page.locator("#list li")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def search(page, words):
    page.locator("#q").fill(words)
    page.keyboard.press("Enter")


def add_filter(page, condition):
    page.locator("#where").fill(condition)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_the_start_screen_to_a_list_by_keyboard(browser, site, size):
    with opened(browser, site, size=size) as page:
        expect(page.locator("main")).to_contain_text("Search above by title")
        assert_accessible(page)
        page.keyboard.press("/")
        page.keyboard.type("toy stroy 2")
        expect(page.get_by_role("option").nth(1)).to_contain_text("Toy Story 2")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Toy Story 2")
        for target in (page.locator("#cards summary").first, button(page, "Like Toy Story")):
            tab_to(page, target)
            page.keyboard.press("Enter")
            if not page.url.count("like="):
                expect(page.locator("blockquote mark", has_text="Woody").first).to_be_visible()
                assert_accessible(page)
        expect(chips(page)).to_have_text(["LikeToy Story 2×", "LikeToy Story×"])
        expect(page.locator("#cards [name=like]").first).to_be_focused()
        page.go_back()
        expect(page.locator("h1")).to_have_text("Toy Story 2")


def test_only_the_screens_that_suit_the_data_are_offered(browser, notes):
    with opened(browser, f"{notes}/#token={TOKEN}") as page:
        expect(page.locator(".jobs h2")).to_have_text(["Explore"])
        expect(page.locator("#screens a")).to_have_text(["Explore"])
        page.goto(f"{notes}/?screen=map")
        expect(page.get_by_role("alert")).to_contain_text("no screen “map”")


def test_the_page_lists_what_the_command_does(browser, site, films_path, run):
    options = ["--to=Alien", "--to=Aliens", "--unlike=Jaws", "--diversity=0.5", "--weight=genres:2", "-k", 12]
    listed = run("similar", films_path, *options, "--where", "year >= 1990").column("title")
    with opened(browser, f"{site}/?to=Alien&to=Aliens&unlike=Jaws") as page:
        page.locator("#where").fill("year >= 1990")
        page.get_by_label("Diversity").fill("0.5")
        page.get_by_role("slider", name="genres").fill("2")
        expect(page.locator("#cards")).to_have_attribute("aria-busy", "false")
        button(page, "Add").click()  # the sliders have left what was typed
        expect(titles(page)).to_have_text(listed)
        page.reload()
        expect(titles(page)).to_have_text(listed)
        tracks = page.locator(".slider input").evaluate_all("(all) => all.map((e) => getComputedStyle(e).background)")
        assert len(set(tracks)) == 1 and "gradient" in tracks[0]
        search(page, "space war")
        found = run("search", films_path, "space war", "--where", "year >= 1990", "-k", 12).column("title")
        expect(titles(page)).to_have_text(found)
        expect(page.locator("#sliders")).to_be_hidden()


def test_reasons_add_up(browser, site):
    with opened(browser, f"{site}/?to=Toy Story") as page:
        expect(titles(page)).to_have_count(12)
        assert page.locator("#cards .card").first.locator(".bar span").count() == 5
        for why in page.locator(".why").all():
            *parts, score = (round(float(share) * 1000) for share in why.locator("li b").all_text_contents())
            assert sum(parts) == score and min(parts) > 0
        page.locator(".why summary").last.click()
        expect(page.locator(".why .total").last).to_be_in_viewport()


def test_likes_outlast_a_search(browser, site):
    with opened(browser, f"{site}/?to=Alien") as page:
        button(page, "Like Alien").click()
        expect(chips(page)).to_have_count(1)
        button(page, "Like Aliens").dblclick()
        expect(chips(page)).to_have_count(2)
        search(page, '-robot "great white" shark')
        expect(titles(page)).to_have_text(["Jaws"])
        expect(page.locator("#cards mark").first).to_have_text("great")
        button(page, "Like Jaws").click()
        expect(page.get_by_role("link", name="See what is like your list")).to_be_visible()
        page.locator("#q").fill("blade runer")
        page.get_by_role("option").nth(1).get_by_text("Like").click()
        expect(page.locator("#heading")).to_have_text("Like your list")
        page.locator("#q").fill("toy story 2")
        page.get_by_role("option").nth(1).click()
        expect(chips(page)).to_contain_text(["Alien", "Aliens", "Jaws", "Blade Runner", "Toy Story 2"])


def test_filters_add_up_in_sight_and_mistakes_get_the_near_name(browser, site):
    with opened(browser, f"{site}/?to=Alien", size=PHONE, refusals=[400]) as page:
        page.get_by_text("Filter and tune").click()
        for typed, said in [
            ("genres has 'Comdy'", "No item has 'Comdy' among its genres. Did you mean 'Comedy'?"),
            ("Comedy", "The filter needs a column and a test. Did you mean genres has 'Comedy'?"),
            ("yaer > 1", "There is no column 'yaer'. Did you mean 'year'?"),
        ]:
            add_filter(page, typed)
            expect(page.locator("#filter-problem")).to_have_text(said)
        add_filter(page, "year < 1990 or year > 2010")
        expect(chips(page)).to_have_count(1)
        page.locator(".subject .tag", has_text="Horror").click()
        search(page, "qqq")
        expect(chips(page)).to_contain_text(["qqq", "year < 1990", "genres: Horror"])
        expect(page.locator("#status")).to_contain_text("that the filter leaves")
        for name in ("genres: Horror", "year < 1990 or year > 2010"):
            button(page, f"Remove {name}").click()
        expect(page.locator("#status")).to_contain_text("Nothing matches")
        search(page, "bladerunner")
        expect(titles(page).first).to_have_text("Blade Runner")
        search(page, "bladerunr")
        expect(page.locator("#status a").first).to_have_text("Blade Runner")
        search(page, "")
        expect(page.locator("#heading")).to_contain_text("start from one of these")


def test_the_place_is_kept_after_show_more(browser, site):
    with opened(browser, f"{site}/?to=Alien") as page:
        button(page, "Show more").click()
        expect(titles(page).nth(12)).to_be_focused()
        titles(page).nth(20).scroll_into_view_if_needed()
        name, place = titles(page).nth(20).inner_text(), page.evaluate("scrollY")
        titles(page).nth(20).click()
        expect(page.locator("h1")).to_have_text(name)
        expect(page.locator("h1")).to_be_in_viewport()
        page.go_back()
        expect(titles(page).nth(20)).to_be_in_viewport()
        assert page.evaluate("scrollY") == place
        page.locator("#cards [name=like]").nth(20).click()
        expect(chips(page)).to_have_count(2)
        expect(page.locator("#cards .card").nth(20)).to_be_in_viewport()


def test_a_script_in_a_title_stays_text(browser, site):
    with opened(browser, f"{site}/?to=Alien") as page:
        titles(page).filter(has_text=HOSTILE).click()
        expect(page.locator("h1")).to_have_text(HOSTILE)
        page.locator("#q").fill("script")
        expect(page.get_by_role("option").nth(1)).to_contain_text(HOSTILE)
        assert page.locator("main img, main script").count() == 0


def test_a_long_article_is_whole_with_every_match_marked(browser, notes):
    with opened(browser, f"{notes}/?query=lighthouse#token={TOKEN}", size=PHONE) as page:
        page.get_by_role("link", name="Notes from the coast").click()
        expect(page.locator("h1")).to_have_text("Notes from the coast")
        assert page.locator(".subject .prose p").all_text_contents() == ARTICLE.split("\n\n")[1:]
        expect(page.locator(".subject mark")).to_have_text(["lighthouse", "lighthouses"])
        page.locator(".card", has_text="The keeper").get_by_text("Why").click()
        button(page, "Read side by side").click()
        expect(page.locator("dialog section").first.locator("p").first).to_have_text("A lighthouse & a boat")
        expect(page.locator("dialog mark", has_text="lighthouse")).to_have_count(3)


def test_items_with_no_title_are_found_by_id_and_shown_as_written(browser, notes):
    with opened(browser, f"{notes}/?screen=explore#token={TOKEN}", size=PHONE) as page:
        expect(titles(page)).to_have_text(["Notes from the coast", NOTES[1]["text"], "The keeper", NOTES[3]["text"]])
        page.locator("#q").fill("n2")
        page.get_by_role("option").nth(1).click()
        expect(page.locator("h1")).to_have_text("Crash when <table> is empty")
        search(page, "zzz " * 20_000 + "keeper boat")
        expect(titles(page)).to_have_text(["The keeper"])
        page.reload()
        expect(titles(page)).to_have_text(["The keeper"])
        assert_accessible(page)


def test_tokens(browser, notes):
    with opened(browser, notes, refusals=[401]) as page:
        expect(page.get_by_role("alert")).to_contain_text("This needs a token")
        page.goto(f"{notes}/#token=other")
        expect(page.get_by_role("alert")).to_contain_text("The token is wrong")
        page.goto(f"{notes}/#{urlencode({'token': TOKEN})}")
        link = titles(page).first.get_attribute("href")
        assert "token" not in page.url + link
        tab = page.context.new_page()
        tab.goto(f"{notes}/{link}")
        expect(tab.locator("h1")).to_have_text("Notes from the coast")


def test_shown_columns_pictures_and_an_item_that_is_removed(browser, serve, site, write, tmp_path):
    plays, path = write("plays.csv", PLAYS.format(port=site.rpartition(":")[2])), tmp_path / "plays.likewise"
    likewise.Collection(plays, id="id", title="title", text="text", tags="Star1+Star2").save(path)
    shown = [f"--show={name}" for name in ("title", "text", "Star1", "Star2", "status", "poster")]
    with opened(browser, serve(path, *shown, "--pictures", "poster") + "/?screen=explore") as page:
        expect(page.locator("#cards dd")).to_have_text(["open", "closed", "open", "open"])
        expect(page.locator("#cards img")).to_have_count(1)
        button(page, "Al Pacino").first.click()
        expect(page.locator("#cards .head small")).to_have_text(["id a", "id b"])
        button(page, "Remove Star: Al Pacino").click()
        for name in ("Rain", "Snow"):
            button(page, f"Like {name}").click()
        expect(titles(page)).to_have_text(["Heat", "Heat"])
        likewise.Collection(path).remove("c")
        page.reload()
        expect(chips(page)).to_have_text(["Goneid c×", "LikeSnow×"])
        expect(titles(page)).to_have_text(["Heat", "Heat"])
        expect(page.locator("#about")).to_contain_text("3 items")
