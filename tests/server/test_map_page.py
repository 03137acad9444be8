"""The map, shared passages and pictures, in a browser. The texts are model-written."""

import io
import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest
from pages import DESKTOP, HOSTILE, PHONE, assert_accessible, opened, tab_to
from playwright.sync_api import expect

from likewise import Collection

pytestmark = pytest.mark.slow

ESSAYS = Path(__file__).parents[2] / "examples" / "essays"
PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="20" height="30"/>'
SLOW = 60_000  # milliseconds for a first answer


@pytest.fixture(scope="module")
def films(serve, films_csv):
    return serve(films_csv)


@pytest.fixture(scope="module")
def essays(serve, tmp_path_factory):
    path = tmp_path_factory.mktemp("essays") / "essays.jsonl"
    texts = {each.stem: each.read_text(encoding="utf-8") for each in sorted(ESSAYS.iterdir())}
    rows = [{"id": f"{name} &#<b>", "text": f"{text}\n{name} {HOSTILE}"} for name, text in texts.items()]
    pl.DataFrame(rows).write_ndjson(path)
    return serve(path), Collection(path)


def press(page, target):
    tab_to(page, target)
    page.keyboard.press("Enter")


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_from_the_map_to_an_item_and_back_by_keyboard(browser, films, films_csv, size):
    command = [sys.executable, "-m", "likewise", "topics", films_csv, "--topics", "coarser"]
    listed = pl.read_csv(io.BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    largest = listed.filter(topic=1).sort("fit", descending=True)
    with opened(browser, films, size=size) as page:
        press(page, page.get_by_role("navigation", name="Screens").get_by_role("link", name="Map"))
        expect(page.locator("canvas")).to_be_visible(timeout=SLOW)
        press(page, page.get_by_role("link", name="Fewer"))
        names = listed.sort(pl.col("topic") == 0, "topic")["name"].unique(maintain_order=True).to_list()
        expect(page.locator(".map-topics bdi")).to_have_text(names, timeout=SLOW)
        assert_accessible(page)
        press(page, page.locator(".map-topics button").first)
        expect(page.locator(".map-items b").first).to_have_text(largest["title"][0])
        press(page, page.locator(".map-items button").first)
        expect(page.get_by_role("heading", level=1)).to_contain_text(largest["title"][0])
        page.go_back()
        expect(page.locator(".map-side h2")).to_have_text(largest["name"][0])


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_back_and_reload_return_to_the_place_in_a_list(browser, films, size):
    with opened(browser, f"{films}/?screen=map", size=size) as page:
        page.get_by_label("Search the items").fill("e", timeout=SLOW)
        page.get_by_role("button", name="Show more").dblclick()
        items = page.locator(".map-items button")
        expect(items).to_have_count(100)
        items.nth(70).scroll_into_view_if_needed()
        title, scroll = items.nth(70).locator("b").inner_text(), page.locator(".map-items").evaluate("e => e.scrollTop")
        items.nth(70).dblclick()
        expect(page.get_by_role("heading", level=1)).to_contain_text(title)
        for step in (page.go_back, page.reload):
            step()
            expect(items.nth(70)).to_be_focused()
            expect(items.nth(70)).to_be_in_viewport()
            assert page.locator(".map-items").evaluate("e => e.scrollTop") == pytest.approx(scroll, abs=2)
        page.get_by_role("button", name="All topics").dblclick()
        name = page.locator(".map-topics bdi").nth(2).inner_text()
        page.locator(".map-topics button").nth(2).dblclick()
        expect(page.locator(".map-side h2")).to_have_text(name)
        page.get_by_role("button", name="Zoom in").dblclick()
        page.reload()
        expect(page.locator(".map-side h2")).to_have_text(name)
        kept = page.evaluate("Object.entries(sessionStorage).find(([key]) => key.endsWith('map-places'))[1]")
        assert json.loads(kept)[0]["place"]["outlook"]["zoom"] == pytest.approx(1.6**2)  # both clicks count here


def test_the_map_follows_the_index_and_keeps_its_topic(browser, serve, films_csv, tmp_path):
    Collection(films_csv).save(path := tmp_path / "films.likewise")
    with opened(browser, f"{serve(path)}/?screen=map") as page:
        page.locator(".map-topics button").first.click(timeout=SLOW)
        titles = page.locator(".map-items b")

        def come_back_from_an_item():
            titles.last.click()
            expect(page.locator(".subject")).to_be_visible()
            page.go_back()

        for come_back in (come_back_from_an_item, lambda: page.evaluate("dispatchEvent(new Event('focus'))")):
            before = titles.all_inner_texts()
            Collection(path).remove(Collection(path).find(before[0])["id"][0])
            come_back()
            expect(page.locator(".map-heading p")).to_contain_text(f"{len(Collection(path))} items", timeout=SLOW)
            after = titles.all_inner_texts()
            assert before[0] not in after and len({*before} & {*after}) >= len(before) // 3


def test_a_click_on_a_point_opens_its_item(browser, films):
    with opened(browser, f"{films}/?screen=map") as page:
        expect(page.locator("canvas")).to_be_visible(timeout=SLOW)
        box, tip = page.locator("canvas").bounding_box(), page.locator(".map-tip b")
        for step in range(400):
            page.mouse.move(box["x"] + box["width"] / 2 + step // 40 * 15, box["y"] + 40 + step % 40 * 13)
            if tip.is_visible():
                break
        title = tip.inner_text()
        page.mouse.down()
        page.mouse.up()
        expect(page.get_by_role("heading", level=1)).to_contain_text(title)


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_an_item_shows_the_passages_that_it_shares(browser, essays, size):
    site, collection = essays
    name = collection.passages()["id"][0]
    others = collection.passages(to=name, summary=True)["other_id"].to_list()
    passage = collection.passages(to=name, excerpts=True).filter(other_id=others[0])["passage"]
    with opened(browser, f"{site}/?to=id:{name.split()[0]}+%26%23<b>", size=size) as page:
        shared = page.get_by_role("region", name="Shared passages")
        expect(shared.locator("summary b")).to_have_text(others, timeout=SLOW)
        press(page, shared.locator("summary").first)
        marks = shared.locator(".document").first.locator("mark")
        expect(marks.first).to_be_visible()
        assert "".join(marks.all_text_contents()) == "".join(passage)
        assert_accessible(page)
        press(page, shared.get_by_role("link", name="Open").first)
        expect(shared.locator("summary b").filter(has_text=name)).to_be_visible()


def test_an_item_that_shares_nothing_says_nothing(browser, essays):
    site, collection = essays
    name = next(each for each in collection.ids if collection.passages(to=each).is_empty())
    with opened(browser, site) as page:
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        drawn = page.evaluate(
            """async (ref) => {
              const [parent, module] = [document.createElement("div"), await import("./static/shared_passages.js")];
              await module.showSharedPassages(parent, ref, {});
              return parent.innerHTML;
            }""",
            f"id:{name}",
        )
        assert drawn == ""


@pytest.fixture
def picture_host():
    """Its address, and the path and referrer of each request."""
    asked = []

    class Pictures(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append((self.path, self.headers["referer"]))
            self.send_response(200)
            self.send_header("content-type", "image/svg+xml")
            self.end_headers()
            self.wfile.write(PICTURE)

    with ThreadingHTTPServer(("127.0.0.1", 0), Pictures) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_pictures_are_fetched_only_with_the_option(browser, serve, picture_host, tmp_path):
    (host, asked), path = picture_host, tmp_path / "items.json"
    cells = [f"{host}/0.svg", f"{host}/1.svg", f"{host}/2.svg", "javascript:window.hacked=1", "static/icon.svg"]
    rows = [{"title": f"Storm {n}", "text": "sea storm", "the art": cell} for n, cell in enumerate(cells)]
    path.write_text(json.dumps(rows))
    command = [sys.executable, "-m", "likewise", "serve", path, "--text", "text", "--title", "title", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            said = [server.stderr.readline()]
            while said[-1] and "Serving at" not in said[-1]:
                said.append(server.stderr.readline())
            assert sum("--pictures 'the art'" in line for line in said) == 1
            with opened(browser, f"{said[-1].split()[2]}?query=storm") as page:
                expect(page.locator(".card")).to_have_count(5)
                assert page.locator(".card img").count() == 0 and asked == []
        finally:
            server.terminate()
    site = serve(path, "--text", "text", "--title", "title", "--pictures", "the art")
    with opened(browser, f"{site}/?query=storm") as page:
        expect(page.locator(".card img")).to_have_count(3)
        for picture in page.locator(".card img").all():
            expect(picture).to_have_js_property("naturalWidth", 20)
    assert sorted(asked) == [(f"/{n}.svg", None) for n in range(3)]
