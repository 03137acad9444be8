"""Folders of documents: their code and links, their encodings, and the pages that a site does not publish."""

import datetime

import pytest

from likewise import LikewiseError
from likewise.io.read.sources import read_table
from likewise.settings import Settings

FUTURE, PAST = "2999-01-01", "2001-01-01"
HUGO = {"hugo.toml": "languages = {en = {}, fr = {}}"}


def page(*fields):
    return "\n".join(["---", "title: A page", *fields, "---", "Some words."])


@pytest.fixture
def listed(write, tmp_path):
    def ids(files, folder):
        for name, content in files.items():
            write(name, content)
        return set(read_table(tmp_path / folder, Settings())["id"])

    return ids


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("md", "Run this.\n```\nprint({})\n```"),
        ("md", "Run this.\n\n    print({})"),
        ("md", "Run `{}` now."),
        ("md", "See [this](https://example.org/{})."),
        ("md", "See [this][1].\n\n[1]: /{}"),
        ("md", "See https://example.org/{} now."),
        ("md", "See ![this]({}.png) now."),
        ("md", "See {{< youtube {} >}} now."),
        ("md", "See {% highlight c %}{}{% endhighlight %} now."),
        ("html", "<p>Run this.</p><pre><code>{}</code></pre>"),
        ("html", "<p>Run this.</p><script>{}()</script>"),
        ("html", "<p>See <a class='x' href='/{}'>this</a>.</p>"),
    ],
)
def test_code_and_links_tell_pages_apart(name, template, write, run, tmp_path):
    for file, word in {"a": "alpha", "b": "beta", "c": "alpha"}.items():
        write(f"d/{file}.{name}", template.replace("{}", word))
    ran = run("duplicates", tmp_path / "d", "--min-score", 0.999)
    assert [(row["id"], row["other_id"]) for row in ran.rows] == [(f"a.{name}", f"c.{name}")]


def test_prose_outweighs_shared_code(write, run, tmp_path):
    code = "\n```\n" + "import numpy as np; import pandas as pd; frame = pd.read_csv(path)\n" * 20 + "```"
    write("d/bread.md", "Bake the dough of flour and water in a hot oven." + code)
    write("d/pizza.md", "Pizza dough needs flour, water and an oven.")
    write("d/stocks.md", "Prices fell on Monday." + code)
    assert run("neighbors", tmp_path / "d", "-k", 1).rows[0]["other_id"] == "pizza.md"


@pytest.mark.parametrize(
    "content",
    [
        '{\n "title": "A", "draft": true\n}\nWords',
        '\n{"Draft": "true"}\nWords',
        "\n\n" + page("draft: true"),
        "\ufeff\r\n+++\r\ndraft = true\r\n+++\r\nWords",
        page("draft: true").replace("\n", "\r"),
        page("published: false"),
        page(f"publishDate: {FUTURE}T10:00:00+02:00"),
        page(f"expiryDate: '{PAST}'"),
        page("headless: true"),
        page("build: {render: never}"),
        page("build: {render: link}"),
        page("_build: {render: false}"),
        page("build: {list: never}"),
    ],
)
def test_a_page_that_says_it_is_unpublished(content, listed):
    assert listed({"d/a.md": page(), "d/b.md": content}, "d") == {"a.md"}


@pytest.mark.parametrize(
    ("sign", "folder"),
    [
        (HUGO, "content"),
        ({}, "content"),
        (HUGO, "content/posts"),
        ({"config.yaml": "baseURL: /\nlanguages: {en: {}, fr: {}}"}, "content/posts"),
    ],
)
def test_hugo(sign, folder, listed):
    published = {
        "past.md": page(f"date: {PAST}", f"expiryDate: {FUTURE}"),
        "event.md": page(f"date: {FUTURE}", f"publishDate: {PAST}"),
        "local.md": page("build: {list: local}"),
        "trip/index.md": page(),
        "trip/index.fr.md": page(),
        "plans/own.md": page("draft: false"),
        "some/_index.md": page("cascade:", "- draft: true", "  target: {path: '{/x,**/secret*}', kind: page}"),
        "some/open.md": page(),
        "shy/a.md": page(),
    }
    hidden = {
        "future.md": page(f"date: {FUTURE}"),
        "trip/notes.md": page(),
        "trip/more/index.md": page(),
        "plans/_index.md": page("cascade: {draft: true}"),
        "plans/deep/a.md": page(),
        "some/secret.md": page(),
        "shy/_index.md": page("draft: true"),
    }
    files = {f"{folder}/{name}": content for name, content in (published | hidden).items()}
    assert listed(sign | files, folder) == set(published)


def test_hugo_configuration(listed):
    config = "buildFuture = true\n[[cascade]]\ndraft = true\n[cascade._target]\npath = '/old/**'"
    files = {"content/a.md": page(f"date: {FUTURE}"), "content/old/b.md": page(), "public/a/index.html": "<p>A</p>"}
    assert listed({"hugo.toml": config} | files, ".") == {"content/a.md"}
    with pytest.raises(LikewiseError, match="only drafts"):
        listed({}, "content/old")


def test_jekyll(listed):
    config = "exclude: [notes]\ndefaults:\n- scope: {path: _posts/old}\n  values: {published: false}"
    published = {f"_posts/{PAST}-a.md": page(), "event.md": page(f"date: {FUTURE}"), "b/index.md": "B", "b/c.md": "C"}
    hidden = dict.fromkeys([f"_posts/{FUTURE}-b.md", f"_posts/old/{PAST}-c.md", "notes/a.md", "_site/a.html"], page())
    hidden[f"_posts/{PAST}-d.md"] = page(f"date: {FUTURE} 10:00:00 +0100")
    assert listed({"_config.yml": config} | published | hidden, ".") == set(published)


@pytest.mark.parametrize(
    ("config", "published", "hidden"),
    [
        (
            "title: A",
            [f"news/_posts/{PAST}-a.md", "_posts/2001-1-2-a.md", "vendor/a.md", "lib/node_modules/a.md"],
            ["_private/a.md", "_a.md", "#a.md", "node_modules/a/README.md", "vendor/bundle/a.md", "_posts/undated.md"],
        ),
        ("title: A", [], [f"_private/_posts/{PAST}-a.md", f"_posts/_old/{PAST}-a.md", "news/_drafts/a.md"]),
        ("include: [_pages, _private/a.md]", ["_pages/a.md", "_private/a.md"], ["_pages/_b.md", "_private/b.md"]),
        ("exclude: ['*.wip.md', /notes]", ["a/notes/a.md"], ["a/b.wip.md", "notes/a.md", "notes2/a.md"]),
        (
            "collections: {docs: {output: true}, team: {}}",
            ["_docs/a.md", "_docs/deep/a.md"],
            ["_team/a.md", "_docs/_a.md", f"_docs/{FUTURE}-a.md"],
        ),
        (
            "collections_dir: c\ncollections: {docs: {output: true}}",
            ["c/_docs/a.md", f"c/_posts/{PAST}-a.md"],
            ["_docs/a.md", f"_posts/{PAST}-a.md"],
        ),
        ("destination: out\nshow_drafts: true\nfuture: true", ["_drafts/a.md", f"_posts/{FUTURE}-a.md"], ["out/a.md"]),
        ("source_dir: source", ["source/_posts/hexo-has-no-dates.md"], []),
    ],
)
def test_jekyll_by_location(config, published, hidden, listed):
    files = dict.fromkeys(["index.md", *published, *hidden], page())
    assert listed({"_config.yml": config} | files, ".") == {"index.md", *published}


def test_jekyll_by_front_matter(listed):
    published = {"a.md": page("draft: true"), f"_posts/{FUTURE}-a.md": page(f"date: {PAST}")}
    hidden = {"b.txt": page("published: false"), f"_posts/{PAST}-b.md": page("date: March 5, 2999")}
    assert listed({"_config.yaml": "title: A"} | published | hidden, ".") == set(published)


def test_a_file_that_the_site_ignores_is_not_opened(listed):
    files = {"_config.yml": "title: A", "a.md": page(), "node_modules/b/README.md": page("name: {{ broken")}
    assert listed(files, ".") == {"a.md"}


def test_a_named_folder_that_no_site_uses_is_a_plain_one(listed):
    assert listed({"site/_config.yml": "title: A", "site/_private/a.md": page()}, "site/_private") == {"a.md"}
    assert listed({"app/_posts/undated.md": page()}, "app/_posts") == {"undated.md"}
    assert listed({"blog/hugo.toml": "", "blog/notes/a.md": page(f"date: {FUTURE}")}, "blog/notes") == {"a.md"}


@pytest.mark.parametrize(
    ("config", "published", "hidden"),
    [
        ("", ["content/_drafts/a.md"], ["README.md", "node_modules/a.md", "content/#a.md", "content/a.txt"]),
        (r"ignoreFiles = ['/old$', '\.wip\.md$']", ["content/older/a.md"], ["content/old/a.md", "content/a.wip.md"]),
        ("disableLanguages = ['fr']\nlanguages = {en = {}, fr = {}}", ["content/a.en.md"], ["content/a.fr.md"]),
        ("languages = {en = {}, fr = {contentDir = 'french', disabled = true}}", [], ["french/a.md"]),
        ("frontmatter = {date = [':filename']}", [f"content/{PAST}-a.md"], [f"content/{FUTURE}-a/index.md"]),
        (
            "[module]\nmounts = [{source = 'content', target = 'content', excludeFiles = 'old/*'},"
            "{source = 'more', target = 'content/more', files = ['! **.wip.md']}]",
            ["more/a.md"],
            ["content/old/a.md", "more/a.wip.md"],
        ),
    ],
)
def test_hugo_by_location(config, published, hidden, listed):
    files = dict.fromkeys(["content/a.md", *published, *hidden], page())
    assert listed({"hugo.toml": config} | files, ".") == {"content/a.md", *published}


def test_hugo_reads_its_folder_of_settings(listed):
    files = {
        "config/_default/hugo.yaml": "title: A",
        "config/production/hugo.toml": "ignoreFiles = ['old.md']\nbuildExpired = true",
        "config/development/hugo.toml": "buildDrafts = true",
        "content/expired.md": page(f"expiryDate: {PAST}"),
        "content/old.md": page(),
        "content/draft.md": page("draft: true"),
    }
    assert listed(files, "content") == {"expired.md"}


@pytest.mark.parametrize(
    "field",
    ["date: 05 Mar 2999", "date: Tue, 05 Mar 2999 10:00:00 CET", "date: 32500000000", f"lastmod: {FUTURE}"],
)
def test_hugo_dates(field, listed):
    assert listed(HUGO | {"content/a.md": page("date: 05 Mar 2001"), "content/b.md": page(field)}, "content") == {
        "a.md"
    }


@pytest.mark.parametrize(("zone", "hours"), [("Pacific/Kiritimati", 14), ("Pacific/Honolulu", -10)])
@pytest.mark.parametrize(
    ("config", "folder"), [("hugo.yaml", "content"), ("_config.yml", "_posts")], ids=["hugo", "jekyll"]
)
def test_dates_are_in_the_zone_of_the_site(zone, hours, config, folder, listed):
    there = datetime.datetime.now(datetime.UTC) + datetime.timedelta(hours=hours)
    files = {
        f"{folder}/{PAST}-{name}.md": page(f"date: '{there + datetime.timedelta(hours=ahead):%Y-%m-%d %H:%M:%S}'")
        for name, ahead in (("out", -1), ("soon", 1))
    }
    assert listed({config: f"timezone: {zone}"} | files, folder) == {f"{PAST}-out.md"}


@pytest.mark.parametrize(("config", "cause"), [("timeZone = 'Mars'", "zone"), ("ignoreFiles = ['(']", "pattern")])
def test_a_faulty_setting_is_refused(config, cause, listed):
    with pytest.raises(LikewiseError, match=cause):
        listed({"hugo.toml": config, "content/a.md": page(f"date: {PAST}")}, "content")


def test_zola(listed):
    files = {
        "config.toml": 'base_url = "/"\nignored_content = ["*.wip.md", "**/old/**"]',
        "content/a.wip.md": "+++\n+++\nWords",
        "content/old/a.md": "+++\n+++\nWords",
        "content/asset.html": "<p>Words</p>",
        "content/future.md": f"+++\ndate = {FUTURE}\n+++\nZola publishes this.",
        "content/data.md": "+++\nrender = false\n+++\nWords",
        "content/plans/_index.md": "+++\ndraft = true\n+++",
        "content/plans/a.md": "+++\n+++\nWords",
    }
    assert listed(files, "content") == {"future.md"}


def test_notes_lose_nothing(listed, tmp_path):
    notes = dict.fromkeys(
        ["index.md", "a.md", "work/index.md", "work/b.md", "content/index.md", "content/c.md"], page()
    )
    notes |= {"dentist.md": page(f"date: {FUTURE}"), "_index.md": "A list", "rule.md": "\n---\nKept.\n\n---\nToo."}
    assert listed({f"notes/{name}": content for name, content in notes.items()}, "notes") == set(notes)
    assert read_table(tmp_path / "notes", Settings()).filter(id="rule.md")["text"].item() == "Kept. Too."


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Москва является столицей России и самым большим городом страны.", "cp1251"),
        ("東京は日本の首都であり、たくさんの人が住んでいます。", "cp932"),
        ("北京是中国的首都，也是一座历史悠久的城市。", "gb18030"),
        ("Café Müller", "utf-16"),
    ],
)
def test_encodings(text, encoding, write):
    assert read_table(write("d/a.txt", text.encode(encoding)).parent, Settings())["text"].item() == text


@pytest.mark.parametrize("name", ["b.txt", "b.md", "b"])
@pytest.mark.parametrize("content", ["Café Müller ".encode() * 50 + b"\x92", "Café Müller".encode("utf-16")[:-1]])
def test_a_damaged_file_is_refused_by_name(name, content, write, run):
    write("d/a.txt", "Words")
    path = write(f"d/{name}", content)
    assert run("neighbors", path.parent).refused(f"{name} is not")
