"""The map of `topics`: its time beside umap-learn's, and how smoothly a browser draws it."""

import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import LIKEWISE, REVIEWS, THREADS, process, report, run_cases

# It prints nothing and draws nothing. With no seed, umap-learn uses all its threads.
_UMAP = f"""
import sys, polars, umap
from sklearn.feature_extraction.text import TfidfVectorizer
vectors = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(polars.read_ndjson(sys.argv[1])["text"])
umap.UMAP(metric="cosine", n_jobs={THREADS}).fit_transform(vectors)
"""
_FRAMES = """async () => {
  const canvas = document.querySelector("canvas"), times = [];
  const { x, y, width, height } = canvas.getBoundingClientRect();
  for (let step = 0; step < 240; step++) {
    const deltaY = step < 120 ? -10 : 10;
    canvas.dispatchEvent(new WheelEvent("wheel", { deltaY, clientX: x + width / 2, clientY: y + height / 2 }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times;
}"""


def _write_map(data, folder):
    path = Path(folder) / "map.html"
    return path, process(*LIKEWISE, "topics", data / REVIEWS, "--text", "text", "--threads", THREADS, "-o", path)[0]


def speed(data):
    """Whole processes, from the file of reviews."""
    with tempfile.TemporaryDirectory() as folder:
        ours = min(_write_map(data, folder)[1] for _ in range(2))
    report("map of 50,000 reviews", ours, umap=process(sys.executable, "-c", _UMAP, data / REVIEWS)[0])


def frames(data):
    """The time from frame to frame while zooming in and out, in headless Chromium. 16.7 ms is the least possible."""
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path, _ = _write_map(data, folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for ratio in (1, 2):
            page = browser.new_page(viewport={"width": 1440, "height": 900}, device_scale_factor=ratio)
            page.goto(path.as_uri())
            median, slow = np.quantile(np.diff(page.evaluate(_FRAMES)), [0.5, 0.95])
            print(f"50,000 points, pixel ratio {ratio}: median frame {median:.1f} ms, 95th percentile {slow:.1f} ms")
            page.close()


if __name__ == "__main__":
    run_cases(__doc__, speed, frames)
