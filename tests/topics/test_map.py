"""The map of `topics`: the layout, the picture, and the HTML file in headless Chromium. The texts are model-written."""

import io
import itertools
import json
import sys

import numpy as np
import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.image import imread
from playwright.sync_api import expect
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from likewise.errors import LikewiseError
from likewise.io.write import report
from likewise.topics.layout import layout
from likewise.topics.map_picture import _fonts, draw_map
from likewise.topics.map_report import map_data, write_topic_map

HOSTILE = "</script><!--<script>hacked=1</script><img src=x onerror=hacked=1> &amp; {data}"
DESKTOP, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 700}
BLUE, ORANGE = "#3b7ddd", "#ee7f1b"


def planted(size, groups):
    """Items that lie around `groups` centres, and the graph of each one's ten nearest."""
    random = np.random.default_rng(0)
    topics = np.arange(size) % groups + 1
    vectors = random.normal(0, 3, (groups + 1, 6))[topics] + random.normal(size=(size, 6))
    nearest = KDTree(vectors).query(vectors, 11)[1][:, 1:]
    graph = csr_array((np.full(nearest.size, 0.5), (np.repeat(np.arange(size), 10), nearest.ravel())), (size, size))
    return graph.maximum(graph.T), topics


@pytest.mark.slow
@pytest.mark.parametrize("size", [300, 4000])
def test_neighbours_lie_close_whatever_the_threads(size):
    graph, topics = planted(size, 6)
    before = graph.copy()
    places = layout(graph, topics, 1)
    assert (places == layout(graph, topics, 2)).all() and not (graph != before).nnz
    nearest = KDTree(places).query(places, 6)[1][:, 1:]
    assert (topics[nearest] == topics[:, None]).mean() > 0.95
    assert (graph[np.repeat(np.arange(size), 5), nearest.ravel()] > 0).mean() > 0.4


@pytest.mark.parametrize(
    ("scores", "topics"),
    [
        ([[0]], [0]),
        (np.zeros((5, 5)), [0] * 5),
        ([[0, 1], [1, 0]], [1, 1]),
        ([[0, 1, 0], [1, 0, 0], [0, 0, 0]], [1, 1, 0]),
        (1 - np.eye(3), [1] * 3),
        (1 - np.eye(40), [1] * 40),
        (np.kron(np.eye(30), 1 - np.eye(2)), np.repeat(np.arange(1, 31), 2)),
        (np.pad(1 - np.eye(2), (0, 200)), [1, 1] + [0] * 200),
    ],
)
def test_each_item_of_an_odd_graph_has_its_own_place(scores, topics):
    places = layout(csr_array(np.array(scores, np.float32)), np.array(topics), None)
    assert places.shape == (len(topics), 2) and np.isfinite(places).all()
    assert len(np.unique(np.rint(places / (np.ptp(places) or 1) * 1000), axis=0)) == len(topics)


def test_items_with_no_neighbour_do_not_shrink_the_rest():
    graph, topics = planted(600, 4)
    graph.resize((605, 605))
    places = layout(graph, np.append(topics, [0] * 5), 1)
    assert np.ptp(places, axis=0).max() < 1.3 * np.ptp(places[:600], axis=0).max()


def tables(rows, names):
    points = pl.DataFrame(rows, ["id", "title", "text", "topic", "fit", "x", "y"], orient="row")
    sizes = points["topic"].to_list()
    return points, pl.DataFrame([(*row, sizes.count(row[0])) for row in names], ["topic", "name", "size"], orient="row")


def small():
    """The item `mid` is in the middle of the map."""
    return tables(
        [
            ("a", "Night ferry", "The ferry leaves at dusk.", 1, 0.5, -10.0, -10.0),
            ("b", "Harbour café", "Coffee beside the boats.", 1, 0.9, -8.0, -9.0),
            ("mid", None, "A boat that carries bread.", 1, 0.2, 0.0, 0.0),
            ("d", "Rye", "Good bread needs time.", 2, 0.8, 10.0, 10.0),
            ("e", "Ovens", "", 2, 0.7, 8.0, 4.0),
            ("f", HOSTILE, HOSTILE, 0, 0.0, -9.0, 9.0),
        ],
        [(1, "ferry, boat, harbour"), (2, "bread, oven"), (0, "(outliers)")],
    )


def crowded(size, count):
    random = np.random.default_rng(0)
    topics = np.arange(size) % count + 1
    places = random.normal(0, 10, (count + 1, 2))[topics] + random.normal(size=(size, 2))
    rows = [(str(at), None, f"text {at}", int(topics[at]), at / size, *map(float, places[at])) for at in range(size)]
    return tables(rows, [(topic, f"word{topic}, $x^$, 映画, more") for topic in range(1, count + 1)])


def test_map_data():
    data = json.loads(json.dumps(map_data(*small()), allow_nan=False))
    assert data["points"]["x"] == [0, 1000, 5000, 10000, 9000, 500]
    assert data["points"]["title"][2] is None and data["points"]["fit"][1] == 0.9
    assert data["topics"]["colour"] == [BLUE, ORANGE, "#8f949c"] and data["topics"]["size"] == [3, 2, 1]
    assert (data["topics"]["x"][0], data["topics"]["y"][0]) == (500, 250)  # not drawn away by `mid`


def test_the_nearest_topic_has_another_colour():
    topics = pl.DataFrame(map_data(*crowded(1000, 100))["topics"])
    places = topics.select("x", "y").to_numpy()
    assert (topics["colour"] != topics["colour"][KDTree(places).query(places, 2)[1][:, 1]]).all()


@pytest.mark.slow
@pytest.mark.parametrize(("size", "count", "least"), [(1, 1, 1), (200, 5, 5), (900, 300, 20)])
def test_the_picture_has_labels_that_do_not_overlap(monkeypatch, size, count, least):
    figures, save, stream = [], Figure.savefig, io.BytesIO()

    def keep(figure, *arguments, **options):
        save(figure, *arguments, **options)
        figures.append(figure)

    monkeypatch.setattr(Figure, "savefig", keep)
    draw_map(stream, "$a^$ caf\udce9.csv", *crowded(size, count))
    assert imread(io.BytesIO(stream.getvalue())).shape[:2] == (1200, 1800)
    chart, key = figures[0].axes
    assert len(chart.collections[0].get_offsets()) == size and len(chart.texts) >= least
    assert key.texts[1].get_text() == "word1, $x^$, 映画, more"
    boxes = [text.get_bbox_patch().get_window_extent() for text in chart.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_the_picture_uses_an_installed_font_for_characters_that_its_own_lacks(monkeypatch, tmp_path, caplog):
    (tmp_path / "broken.ttf").write_text("not a font")
    installed = [str(tmp_path / "broken.ttf"), font_manager.findfont("STIXGeneral")]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: installed)
    assert _fonts("café") == ["DejaVu Sans"]
    assert _fonts("café の") == ["DejaVu Sans", "STIXGeneral"] and not caplog.text
    assert _fonts("映") == ["DejaVu Sans"] and "No installed font has '映'" in caplog.text


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "openTSNE", None)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(LikewiseError, match="extra 'topics'"):
        layout(*planted(20, 2), 1)
    with pytest.raises(LikewiseError, match="extra 'topics'"):
        draw_map(io.BytesIO(), "a", *small())


@pytest.fixture
def opened(browser, tmp_path, monkeypatch):
    """Write a map and open it, with its canvas object as `view`. It must log no error, and ask only for itself."""
    page, path = browser.new_page(viewport=DESKTOP, has_touch=True), tmp_path / "map.html"
    faults, requests, joined = [], set(), report._joined
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "willReadFrequently" in message.text or faults.append(message.text))
    page.on("request", lambda request: requests.add(request.url))

    def open_map(points, topics, name="notes.csv", options="{}"):
        call = f"window.view = drawMap(main, data, {options})"
        monkeypatch.setattr(report, "_joined", lambda names: joined(names).replace("drawMap(main, data)", call))
        with path.open("wb") as stream:
            write_topic_map(stream, name, points, topics)
        page.goto(path.as_uri())
        settle(page)
        return page

    yield open_map
    assert faults == [] and requests == {path.as_uri()}
    assert page.evaluate("window.hacked") is None
    page.close()


def settle(page):
    page.evaluate("async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame); }")


def place(page, index):
    """Where an item is in the window."""
    box = page.locator("canvas").bounding_box()
    return np.add(page.evaluate("index => view.placeOf(index)", index), (box["x"], box["y"]))


def span(page):
    return np.linalg.norm(place(page, 0) - place(page, 3))


def has_colour(page, index, colour):
    settle(page)
    read = "index => [...view.canvas.getContext('2d').getImageData(...view.placeOf(index), 1, 1).data]"
    return np.abs(np.subtract(page.evaluate(read, index)[:3], list(bytes.fromhex(colour[1:])))).max() < 40


def listed(page):
    return page.locator(".map-items b").all_text_contents()


@pytest.mark.slow
def test_a_topic_lists_its_typical_items_and_fades_the_others(opened):
    page = opened(*small())
    expect(page.locator("#summary")).to_have_text("6 items in 2 topics.")
    expect(page.locator(".map-topics li")).to_have_text(["ferry, boat, harbour3", "bread, oven2", "(outliers)1"])
    assert has_colour(page, 2, BLUE) and has_colour(page, 3, ORANGE)
    page.get_by_role("button", name="ferry, boat").click()
    assert listed(page) == ["Harbour café", "Night ferry", "mid"]
    assert has_colour(page, 2, BLUE) and not has_colour(page, 3, ORANGE)
    page.get_by_role("button", name="All topics").click()
    assert has_colour(page, 3, ORANGE)
    label, box = page.evaluate("view.labels.map(({ left, top }) => [left, top])")[1], page.locator("canvas")
    box.click(position={"x": label[0] + 9, "y": label[1] + 9})
    assert listed(page) == ["Rye", "Ovens"]


@pytest.mark.slow
def test_search(opened):
    page = opened(*small())
    for words, found in [("CAFE", ["Harbour café"]), ("bread boat", ["mid"]), (".*", []), ("bread", ["Rye", "mid"])]:
        page.get_by_role("searchbox").fill(words)
        assert listed(page) == found
    expect(page.locator(".map-side [role=status]")).to_contain_text("2 matches")
    page.get_by_role("searchbox").fill("t")
    assert listed(page)[:3] == ["Night ferry", HOSTILE, "Harbour café"]  # titles first
    page.get_by_role("searchbox").fill("rye")
    assert has_colour(page, 3, ORANGE) and not has_colour(page, 2, BLUE)


@pytest.mark.slow
def test_hover_and_click_show_the_item_as_text(opened):
    page = opened(*small(), name=HOSTILE)
    expect(page.locator("h1")).to_have_text(f"Topics of {HOSTILE}")
    page.mouse.move(*place(page, 2))
    expect(page.locator(".map-tip")).to_have_text("midA boat that carries bread.ferry, boat, harbour · fit 0.20")
    page.mouse.click(*place(page, 5))
    expect(page.locator(".map-card b")).to_have_text(HOSTILE)
    page.get_by_role("button", name="Close").click()
    expect(page.locator(".map-card")).to_be_empty()


@pytest.mark.slow
def test_a_click_calls_on_open(opened):
    page = opened(*small(), options="{ onOpen: (index) => (window.calls ??= []).push(index) }")
    page.touchscreen.tap(*place(page, 2))
    page.get_by_role("searchbox").fill("rye")
    page.get_by_role("button", name="Rye").click()
    assert page.evaluate("calls") == [2, 3]


@pytest.mark.slow
def test_wheel_drag_buttons_and_pinch(opened):
    page = opened(*small())
    whole, start = span(page), place(page, 4)
    page.mouse.move(*start)
    page.mouse.wheel(0, -300)
    settle(page)
    assert span(page) == pytest.approx(2 * whole) and place(page, 4) == pytest.approx(start, abs=2)
    page.mouse.down()
    page.mouse.move(*(start - 50))
    page.mouse.up()
    assert place(page, 4) == pytest.approx(start - 50, abs=2)
    expect(page.locator(".map-card")).to_be_empty()
    for name, zoom in [("Show all", 1), ("Zoom in", 1.6), ("Zoom out", 1)]:
        page.get_by_role("button", name=name).click()
        assert span(page) == pytest.approx(zoom * whole)
    session, (x, y) = page.context.new_cdp_session(page), place(page, 2)
    for kind, gaps in [("touchStart", (-40, 40)), ("touchMove", (-120, 120)), ("touchEnd", ())]:
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x + g, "y": y} for g in gaps]})
    settle(page)
    assert span(page) == pytest.approx(3 * whole, rel=0.01)


@pytest.mark.slow
def test_by_keyboard_alone(opened):
    page = opened(*small())

    def press(keys):
        for key in keys.split():
            page.keyboard.press(key)

    press("Tab Tab ArrowDown Enter Tab ArrowDown Enter")
    expect(page.locator(".map-card b")).to_have_text("Ovens")
    press("Escape Escape")
    expect(page.get_by_role("button", name="bread, oven")).to_be_focused()
    whole, start = span(page), place(page, 2)
    press("Tab + ArrowLeft")
    assert span(page) == pytest.approx(1.6 * whole) and place(page, 2) - start == pytest.approx([60, 0])
    press("0")
    assert place(page, 2) == pytest.approx(start)


@pytest.mark.slow
@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_many_topics(opened, size):
    page = opened(*crowded(5000, 300))
    page.set_viewport_size(size)
    settle(page)
    boxes = page.evaluate("view.labels.map(({ left, top, width, height }) => [left, top, left + width, top + height])")
    assert len(boxes) >= 10 and page.evaluate("document.documentElement.scrollWidth") == size["width"]
    assert not any(
        a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3] for a, b in itertools.combinations(boxes, 2)
    )
    page.get_by_role("searchbox").fill("text")
    page.get_by_role("button", name="Show more").click()
    assert listed(page) == [str(at) for at in sorted(range(5000), key=lambda at: -round(at / 5000, 3))[:100]]


@pytest.mark.slow
def test_the_modules_load_one_by_one_under_a_strict_policy(browser):
    start = f"""import {{ drawMap }} from "./map.js";
        drawMap(document.body, {json.dumps(map_data(*small()))});"""
    own = {"": '<script type="module" src="start.js"></script>', "start.js": start}

    def serve(route):
        name = route.request.url.rpartition("/")[2]
        body = own.get(name) or report._joined([name])
        kind = "text/javascript" if name else "text/html"
        route.fulfill(body=body, content_type=kind, headers={"Content-Security-Policy": "default-src 'self'"})

    page = browser.new_page()
    page.route("**/*", serve)
    page.goto("http://map.test/")
    expect(page.locator(".map-swatch").nth(1)).to_have_css("background-color", "rgb(238, 127, 27)")
    page.close()


def test_one_item(opened):
    page = opened(*tables([("a", None, "", 0, 0.0, 0.0, 0.0)], [(0, "(outliers)")]))
    expect(page.locator("#summary")).to_have_text("1 item in 0 topics.")
    assert has_colour(page, 0, "#8f949c")


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "size"), [("light", DESKTOP), ("dark", PHONE)])
def test_axe_finds_no_fault(opened, scheme, size):
    page = opened(*small())
    page.set_viewport_size(size)
    page.emulate_media(color_scheme=scheme)
    for button in ("ferry, boat", "Night ferry", "All topics"):
        page.get_by_role("button", name=button).first.click()
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
