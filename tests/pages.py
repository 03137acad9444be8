"""Open the web page in headless Chromium. The fixtures `serve` and `browser` are in conftest.py.

site = serve(films_csv, "--show", "title")  # a real service; start it once for a module
with opened(browser, f"{site}/?screen=map", size=PHONE, scheme="dark") as page:
    tab_to(page, page.get_by_role("button", name="Yes"))
    assert_accessible(page)
"""

from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 700}
HOSTILE = "<script>window.hacked=1</script><img src=x onerror=window.hacked=1>"


@contextmanager
def opened(browser, address, *, size=DESKTOP, scheme="light", refusals=()):
    """A page that must log no error and call no other host. `refusals` are the HTTP statuses that the test expects."""
    context, faults = browser.new_context(viewport=size, color_scheme=scheme), []

    def logged(message):
        if message.type == "error" and not any(f"status of {status}" in message.text for status in refusals):
            faults.append(f"{message.text} {message.location['url']}")

    def asked(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "data:")):
            faults.append(request.url)

    context.on("weberror", lambda error: faults.append(error.error))
    context.on("console", logged)
    context.on("request", asked)
    with context:
        page = context.new_page()
        page.goto(address)
        yield page
        assert faults == [], faults
        assert page.evaluate("window.hacked") is None


def assert_accessible(page):
    """axe-core finds no serious fault in light or dark, and nothing is wider than the window."""
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.evaluate("document.getAnimations().forEach((each) => each.cancel())")
        found = Axe().run(page).response["violations"]
        serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        assert not serious, [(scheme, fault["id"], fault["nodes"][0]["html"]) for fault in serious]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "the page scrolls sideways"


def tab_to(page, target, most=200):
    """Press Tab until a locator has the focus."""
    element = target.element_handle()
    for _ in range(most):
        if element.evaluate("(element) => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")
