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
TICKET = 'The <input type="date"> fails if a<b and c>d.'
NOTES = [
    {"id": "N1", "text": ARTICLE},
    {"id": "N2", "text": "Crash when <table> is empty"},
    {"id": "N3", "text": f"<p>The keeper</p><p>A <b>lighthouse</b> &amp; a boat</p><p>{'x' * 200}</p>"},
    {"id": "N4", "text": "灯台の近くで船を見た。"},
    {"id": "N5", "text": f"<p><b>Picker</b></p><p>{TICKET}</p>"},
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


def likes(page):
    return page.locator("#likes li")


def suggestion(page):
    return page.locator("#suggestions li").nth(1)


def filter_by(page, column):
    page.get_by_label("Filter by", exact=True).select_option(label=column)
    expect(button(page, "Add filter")).to_be_visible()


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_the_start_screen_to_a_list_by_keyboard(browser, site, size):
    with opened(browser, site, size=size) as page:
        expect(page.locator("main")).to_contain_text("Search above by title")
        assert_accessible(page)
        page.keyboard.press("/")
        page.keyboard.type("toy stroy 2")
        expect(suggestion(page)).to_contain_text("Toy Story 2")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_have_text("Toy Story 2")
        tab_to(page, page.locator("#cards summary").first)
        page.keyboard.press("Enter")
        expect(page.locator("blockquote mark", has_text="Woody").first).to_be_visible()
        tab_to(page, button(page, "Like Toy Story"))
        page.keyboard.press("Enter")
        expect(likes(page)).to_have_text(["LikedToy Story (1995)×"])
        expect(button(page, "Like Toy Story")).to_be_focused()
        assert_accessible(page)
        tab_to(page, page.get_by_role("link", name="See what is like your list"))
        page.keyboard.press("Enter")
        expect(page.locator("#heading")).to_have_text("Like your list")
        tab_to(page, button(page, "Like Toy Story 2"))
        page.keyboard.press("Enter")
        expect(likes(page)).to_have_count(2)
        expect(page.locator("#cards [name=like]").first).to_be_focused()
        page.go_back()
        expect(page.locator("h1")).to_have_text("Toy Story 2")
        expect(button(page, "Like Toy Story 2")).to_have_attribute("aria-pressed", "true")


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
        filter_by(page, "Year")
        page.get_by_label("From", exact=True).fill("1990")
        page.get_by_label("Diversity").fill("0.5")
        page.get_by_role("slider", name="genres").fill("2")
        expect(page.locator("#cards")).to_have_attribute("aria-busy", "false")
        button(page, "Add filter").click()  # the sliders have left what was typed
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


def test_likes_outlast_a_search_the_tab_and_a_reload(browser, site):
    with opened(browser, f"{site}/?to=Alien") as page:
        button(page, "Like Alien").dblclick()
        button(page, "Like Aliens").dblclick()
        expect(likes(page)).to_have_count(2)
        search(page, '-robot "great white" shark')
        expect(titles(page)).to_have_text(["Jaws"])
        expect(page.locator("#cards mark").first).to_have_text("great")
        button(page, "Like Jaws").click()
        page.locator("#q").fill("blade runer")
        suggestion(page).get_by_text("Like").dblclick()
        expect(page.locator("#heading")).to_have_text("Like your list")
        page.locator("#q").fill("toy story 2")
        suggestion(page).get_by_text("Toy Story 2").dblclick()
        expect(page.locator("h1")).to_have_text("Toy Story 2")
        page.get_by_role("link", name="Explore").click()
        page.reload()
        expect(page.locator("#heading")).to_have_text("Like your list")
        expect(likes(page)).to_contain_text(["Alien", "Aliens", "Jaws", "Blade Runner"])
        page.locator("#cards [name=unlike]").first.dblclick()
        expect(likes(page)).to_have_count(5)
        likes(page).first.get_by_role("button").dblclick()
        expect(likes(page)).to_have_count(4)
        shown = titles(page).all_text_contents()
        page.get_by_role("link", name="Link to this list").click()
        expect(chips(page)).to_have_count(4)
        expect(titles(page)).to_have_text(shown)


def test_only_the_opinion_that_is_given_is_recorded_and_for_you_shares_it(browser, site):
    with opened(browser, f"{site}/?to=Alien") as page:
        button(page, "Dislike Aliens").dblclick()
        expect(likes(page)).to_have_text(["DislikedAliens (1986)×"])
        expect(button(page, "Like Alien")).to_have_attribute("aria-pressed", "false")
        button(page, "Like Aliens").click()
        expect(likes(page)).to_have_text(["LikedAliens (1986)×"])
        expect(button(page, "Dislike Aliens")).to_have_attribute("aria-pressed", "false")
        button(page, "Like Aliens").click()
        expect(likes(page)).to_have_count(0)
        button(page, "Like Alien").click()
        page.get_by_role("link", name="For you").click()
        page.get_by_role("button", name="Seen Aliens").first.click()
        page.get_by_role("link", name="Explore").click()
        expect(likes(page)).to_have_text(["LikedAlien (1979)×", "SeenAliens (1986)×"])
        expect(titles(page)).to_have_count(12)
        assert "Aliens" not in titles(page).all_text_contents()


@pytest.mark.parametrize("asked", ["to=Alien&unlike=Jaws&where=year>1990", "like=Alien&unlike=Jaws&where=year>1990"])
def test_a_links_list_is_not_the_persons_until_they_say_so(browser, site, films_path, asked):
    listed = likewise.Collection(films_path).similar("Alien", unlike="Jaws", where="year>1990", k=12)["title"]
    with opened(browser, f"{site}/?to=Toy Story") as page:
        button(page, "Like Toy Story").click()
        page.goto(f"{site}/?{asked}")
        expect(titles(page)).to_have_text(listed.to_list())
        expect(chips(page)).to_have_text(["LikeAlien×", "UnlikeJaws×", "FilterYear: over 1990×"])
        expect(likes(page)).to_have_count(1)
        button(page, "Add these to your list").dblclick()
        expect(likes(page)).to_have_text(["LikedToy Story (1995)×", "LikedAlien (1979)×", "DislikedJaws (1975)×"])
        page.goto(f"{site}/?where=year>1990")
        expect(page.locator("#heading")).to_contain_text("Items that pass the filter")


def test_a_search_stays_in_the_box_and_says_how_it_was_read(browser, site):
    with opened(browser, f"{site}/?where=year>2000") as page:
        for typed, said in [
            ("the spaceshp", "Searched “spaceship” for “spaceshp”. Search as typed."),
            ("a robot and qqqzzz", "No item has “qqqzzz”."),
            ("the qqqzzz", "No item has “qqqzzz”. Nothing matches. Try other words."),
            ("Jaws", "The filter leaves out Jaws."),
        ]:
            search(page, typed)
            expect(page.locator("#status")).to_have_text(said)
            expect(page.locator("#q")).to_have_value(typed)
        search(page, '"great white"')
        expect(page.locator("#status")).to_contain_text("that the filter leaves, none fits")
        button(page, "Remove Year: over 2000").dblclick()
        expect(titles(page)).to_have_text(["Jaws"])
        search(page, "bladerunner")
        expect(titles(page).first).to_have_text("Blade Runner")
        search(page, "bladerunr")
        expect(page.locator("#status a").first).to_have_text("Blade Runner")
        search(page, "the spaceshp")
        page.get_by_role("link", name="Search as typed").click()
        expect(page.locator("#q")).to_have_value('the "spaceshp"')
        page.go_back()
        page.reload()
        expect(page.locator("#q")).to_have_value("the spaceshp")
        expect(page.locator("#cards mark").first).to_contain_text("spaceship")
        search(page, "what is there about a shark")
        expect(titles(page).first).to_have_text("Jaws")
        search(page, "")
        expect(page.locator("#heading")).to_contain_text("start from one of these")


def test_a_title_or_an_id_comes_first_even_if_it_is_not_searched(browser, serve, films_path):
    with opened(browser, serve(films_path, "--title", "title", "--text", "synopsis", "--id", "none")) as page:
        expect(titles(page)).to_have_count(6)
        for typed, first in [("alien", "Alien"), ("1", "Aliens"), ("id:0", "Alien"), ("Jaws (1975)", "Jaws")]:
            search(page, typed)
            expect(titles(page).first).to_have_text(first)
            expect(chips(page)).to_contain_text([typed])
            expect(titles(page).get_by_text(first, exact=True)).to_have_count(1)


def test_the_moves_of_a_slider_are_one_step_back(browser, site):
    with opened(browser, f"{site}/?to=Alien") as page:
        expect(titles(page)).to_have_count(12)
        slider = page.get_by_role("slider", name="Diversity")
        for _ in range(5):
            slider.press("ArrowRight")
        expect(slider).to_have_attribute("aria-valuetext", "5%")
        button(page, "Reset the sliders").dblclick()
        expect(slider).to_have_value("0")
        page.go_back()
        expect(slider).to_have_value("0.05")
        page.go_back()
        expect(slider).to_have_value("0")


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_filters_are_made_with_controls_by_keyboard(browser, site, films_path, size):
    def choose(column):
        page.get_by_label("Filter by", exact=True).press(column[0])
        expect(button(page, "Add filter")).to_be_visible()
        page.keyboard.press("Tab")

    with opened(browser, f"{site}/?screen=explore", size=size) as page:
        if size is PHONE:
            tab_to(page, page.get_by_text("Filter and tune"))
            page.keyboard.press("Enter")
        tab_to(page, page.get_by_label("Filter by", exact=True))
        choose("Year")
        page.keyboard.type("2000\n")
        expect(chips(page)).to_have_text(["FilterYear: from 2000×"])
        page.get_by_label("From", exact=True).fill("1979")
        page.get_by_label("To", exact=True).fill("1900")
        page.keyboard.press("Enter")
        expect(page.locator("#filter-problem")).to_have_text("From must not be more than To.")
        page.get_by_label("To", exact=True).fill("1999")
        button(page, "Add filter").dblclick()
        expect(chips(page)).to_have_text(["FilterYear: 1979 to 1999×"])
        choose("Genres")
        page.keyboard.type("horr")
        expect(page.get_by_role("checkbox")).to_have_count(1)
        page.keyboard.press("Tab")
        page.keyboard.press("Space")
        page.get_by_label("Find a value").fill("comedy")
        page.get_by_role("checkbox", name="Comedy").press("Space")
        assert_accessible(page)
        page.keyboard.press("Enter")
        expect(chips(page)).to_have_count(2)
        filter_by(page, "Synopsis")
        page.get_by_label("Contains").fill("his")
        page.keyboard.press("Enter")
        expect(chips(page)).to_contain_text(["1979 to 1999", "Genres: Horror or Comedy", "Synopsis: contains “his”"])
        where = "year >= 1979 and year <= 1999 and (genres has 'Horror' or genres has 'Comedy')"
        passing, _, _ = likewise.Collection(films_path).passing(f"{where} and synopsis contains 'his'", 12)
        page.reload()
        expect(titles(page)).to_have_text(passing["title"].to_list())
        page.go_back()
        expect(chips(page)).to_have_count(2)


def test_odd_columns_are_named_in_words_and_filtered_by_date_and_category(browser, serve, write):
    rows = ["2020-01-05 09:00,open", "2020-01-31 18:30,won't fix", "2020-02-01 00:00,open", "2019-12-31 23:00,closed"]
    lines = [f"t{n},The printer jams on day {n},{n}.0,{row}" for n, row in enumerate(rows)]
    path = write("tickets.csv", "\n".join(["id,longText,SLA_Hours,opened at,not", *lines]))
    with opened(browser, serve(path, "--text", "longText", "--number", "SLA_Hours")) as page:
        expect(page.locator(".compared li")).to_have_text(["Long text (similar wording)", "SLA hours (close together)"])
        page.locator("#screens a").first.click()
        filter_by(page, "Opened at")
        page.get_by_label("From", exact=True).fill("2020-01-01")
        page.get_by_label("To", exact=True).fill("2020-01-31")
        button(page, "Add filter").click()
        expect(page.locator("#cards .head small")).to_have_text(["SLA hours 0 · id t0", "SLA hours 1 · id t1"])
        filter_by(page, "Not")
        for value in ("won't fix", "closed"):
            page.get_by_role("checkbox", name=value).check()
        button(page, "Add filter").click()
        expect(page.locator("#cards .head small")).to_have_text(["SLA hours 1 · id t1"])
        expect(chips(page)).to_contain_text(["Opened at: 2020-01-01 to 2020-01-31", "Not: won't fix or closed"])


def test_a_mistake_in_an_address_is_named_and_can_be_removed(browser, site):
    with opened(browser, f"{site}/?to=Alien&where=yaer>1", refusals=[400]) as page:
        expect(page.locator("#status")).to_have_text("There is no column 'yaer'. Did you mean 'year'?")
        chips(page).get_by_role("button").click()
        expect(titles(page)).to_have_count(12)
        page.locator(".subject .tag", has_text="Horror").dblclick()
        expect(chips(page)).to_have_text(["FilterGenres: Horror×"])


def test_a_search_shows_the_best_place_of_a_document(browser, serve, write):
    write("docs/other.md", "# Other\n\nNothing but rain.")
    path = write("docs/guide.md", f"# Guide\n\n{PARAGRAPHS[0]}\n\n## Passwords\n\nType `<b>reset</b>` to reset it.")
    with opened(browser, serve(path.parent) + "/?query=reset") as page:
        expect(page.locator("#cards .place")).to_have_text("Passwords")
        expect(page.locator("#cards .snippet")).to_have_text("Type <b>reset</b> to reset it.")
        expect(page.locator("#cards .snippet mark")).to_have_count(2)


def test_a_ticket_keeps_the_tags_that_it_names(browser, notes):
    with opened(browser, f"{notes}/?to=N5#token={TOKEN}") as page:
        expect(page.locator(".subject .prose p")).to_have_text([TICKET])
        page.get_by_text("The text with its HTML").click()
        expect(page.locator(".source pre")).to_have_text(NOTES[4]["text"])


def test_the_place_is_kept_after_show_more(browser, site):
    with opened(browser, f"{site}/?to=Alien") as page:
        button(page, "Show more").dblclick()
        expect(titles(page)).to_have_count(24)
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
        expect(likes(page)).to_have_count(1)
        expect(page.locator("#cards .card").nth(20)).to_be_in_viewport()


def test_a_script_in_a_title_stays_text(browser, site):
    with opened(browser, f"{site}/?to=Alien") as page:
        titles(page).filter(has_text=HOSTILE).click()
        expect(page.locator("h1")).to_have_text(HOSTILE)
        page.locator("#q").fill("script")
        expect(suggestion(page)).to_contain_text(HOSTILE)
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
        expect(titles(page)).to_have_text(
            ["Notes from the coast", NOTES[1]["text"], "The keeper", NOTES[3]["text"], "Picker"]
        )
        page.locator("#q").fill("n2")
        suggestion(page).click()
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
        expect(likes(page)).to_have_text(["GoneRain×", "LikedSnow×"])
        expect(titles(page)).to_have_text(["Heat", "Heat"])
        expect(page.locator("#about")).to_contain_text("3 items")
