"""`likewise also-liked` mirrors `Collection.also_liked`."""

from likewise import Collection

RATINGS = {"user": ["u", "u", "v", "v", "w", "w"], "item": ["a", "c", "a", "c", "b", "d"]}


def test_also_liked(run, tmp_path):
    items = Collection({"id": list("abcd"), "text": ["red ship", "red boat", "old dog", "old cat"]}, text="text")
    items.save(plain := tmp_path / "plain.likewise")
    items.learn(RATINGS)
    items.save(path := tmp_path / "rated.likewise")
    assert run("also-liked", path, "a").column("id") == ["c"]
    assert run("also-liked", path, "b", "-k", "1", "--show", "text").column("text") == ["old cat"]
    assert run("also-liked", path, "a", "b", "--where", "id != 'c'").column("id") == ["d"]
    run("also-liked", plain, "a").refused("likewise index learn")
