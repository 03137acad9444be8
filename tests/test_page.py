"""The web page, in headless Chromium."""

import pytest
from playwright.sync_api import expect

HOSTILE = "<script>window.hacked=1</script><img src=x onerror=window.hacked=1>"


@pytest.fixture(scope="module")
def site(browser, serve, films_csv, tmp_path_factory):
    path = tmp_path_factory.mktemp("site") / "films.csv"
    path.write_text(films_csv.read_text() + f"999,{HOSTILE},1980,{HOSTILE},Sigourney Weaver,Horror,A crew {HOSTILE}\n")
    return serve(path)


@pytest.fixture
def page(browser):
    page = browser.new_page()
    faults, requests = [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    assert faults == [] and all(url.startswith("http://127.0.0.1:") for url in requests)
    assert page.evaluate("window.hacked") is None
    page.close()


def titles(page):
    return page.locator("#cards h3 a")


def test_search_by_keyboard_then_follow_a_link_and_go_back(page, site):
    page.goto(site)
    expect(titles(page)).to_have_count(12)
    page.keyboard.press("/")
    page.keyboard.type("toy st")
    expect(page.get_by_role("option").last).to_contain_text("toy st”")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_contain_text("Toy Story 2")
    titles(page).first.click()
    expect(page.locator("h1")).to_contain_text("1995")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("Toy Story 2")


def test_a_score_is_split_by_field_and_words_are_marked_in_both_texts(page, site):
    page.goto(f"{site}/?to=Toy Story")
    card = page.locator("#cards .card").first
    card.locator("summary").click()
    assert card.locator(".bar span").count() == 5
    for text in (".text", "blockquote"):
        expect(card.locator(f"{text} mark", has_text="Woody").first).to_be_visible()


def test_likes_dislikes_and_controls_live_in_the_address(page, site):
    page.goto(f"{site}/?to=Alien")
    page.get_by_label("Like Aliens", exact=True).click()
    expect(page.locator("#list li")).to_have_count(2)
    page.get_by_label("Dislike Blade Runner", exact=True).click()
    expect(page.locator("#list li")).to_have_count(3)
    page.locator("#where").fill("year >= 2000")
    page.keyboard.press("Enter")
    page.locator(".slider", has_text="Diversity").locator("input").fill("0.5")
    page.locator(".slider", has_text="genres").locator("input").fill("2")
    assert "diversity=0.5" in page.url and "weight=genres%3A2" in page.url
    page.reload()
    expect(page.locator("#where")).to_have_value("year >= 2000")
    expect(titles(page)).to_have_count(12)
    assert min(map(int, page.locator("#cards h3 small").all_inner_texts())) >= 2000


def test_a_script_in_a_title_stays_text(page, site):
    page.goto(f"{site}/?to=Alien")
    titles(page).filter(has_text=HOSTILE).click()
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    page.locator("#q").fill("script")
    expect(page.get_by_role("option").first).to_contain_text(HOSTILE)
    assert page.locator("main img, main script").count() == 0


def test_nothing_found_and_errors_are_said(page, site):
    page.goto(f"{site}/?query=qqq")
    expect(page.locator("#status")).to_contain_text("Nothing matches")
    page.goto(f"{site}/?to=Alien&where=yaer>1")
    expect(page.locator("#status")).to_contain_text("Did you mean 'year'")


def test_plain_texts_on_a_phone_with_a_token(page, serve, write):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(
        serve(write("a.txt", f"storm at sea\ncalm sea {'x' * 200}\nroad"), "--token", "secret") + "/?to=0#token=secret"
    )
    expect(titles(page)).to_have_text(["Item 1"])
    assert "secret" not in page.url and page.evaluate("document.documentElement.scrollWidth") == 360


def test_words_in_the_box_are_searched_with_their_operators(page, site):
    page.goto(site)
    page.locator("#q").fill('-robot "great white" shark')
    page.get_by_role("option").filter(has_text="search by these words").click()
    expect(page.locator("#heading")).to_have_text("Results")
    expect(titles(page)).to_have_text(["Jaws"])
    expect(page.locator("#cards mark").first).to_have_text("great")
    expect(page.locator("#sliders")).to_be_hidden()
