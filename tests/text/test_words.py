"""What counts as a word, and the fast counter against the plain rules."""

from collections import Counter
from unittest import mock

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import likewise
from likewise.settings import Settings
from likewise.text import counter
from likewise.text.stem_counts import merged_columns
from likewise.text.words import PRESET_WORDS, words

PIECES = [*"abCZ019 .,'+#_-:;\"\n\t\0/", "é", "İ", "ß", "’", "我", "电影", "हैं", "😀", "\u00a0", "longerthan8", "x" * 8]
PIECES += [*"$%<>=()*I€−½²™（ａ은\u0301\u064e\u200b\x0b", *"--..++", "000", "mg", "ab", "أ", "۲", "555-0101"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), max_size=6)


def counted(texts, **options):
    """The counts, which the plain way for small inputs and the compiled way must agree on."""
    found = []
    for plain_up_to in (-1, 1 << 30):
        with mock.patch.object(counter, "_PLAIN_UP_TO", plain_up_to):
            counts = counter.TermCounter(Settings.of(options), options.get("measure") == "chars").count(
                pl.Series(texts, dtype=pl.String)
            )
        found.append([{counts.terms[int(at)]: row[at] for at in row.nonzero()[0]} for row in counts.matrix.toarray()])
    assert found[0] == found[1]
    return found[0]


@pytest.mark.slow
@pytest.mark.parametrize("preset", [None, *PRESET_WORDS])
@given(texts=TEXTS, most=st.integers(1, 3))
def test_the_counter_equals_the_plain_rules(preset, texts, most):
    expected = []
    for found in map(PRESET_WORDS.get(preset, words), texts):
        runs = (found[at : at + n] for n in range(1, most + 1) for at in range(len(found) - n + 1))
        expected.append(Counter(map(" ".join, runs)))
    assert counted(texts, preset=preset, ngrams=most) == expected


@given(texts=TEXTS)
def test_the_counter_equals_the_plain_rules_in_turkish(texts):
    assert counted(texts, language="turkish") == [Counter(words(text, "turkish")) for text in texts]


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"measure": "chars"}, {"stop_words": "english"}])
@given(texts=TEXTS)
def test_both_counters_agree(options, texts):
    counted(texts, **options)


@given(seed=st.integers(0, 1000), width=st.sampled_from([1, 63, 64, 4097, 9000]))
def test_the_kernel_that_merges_columns_equals_a_product(seed, width):
    rng = np.random.default_rng(seed)
    counts = sparse.csr_array(rng.poisson(0.3, (7, 200)).astype(np.int32))
    columns = rng.integers(width, size=200, dtype=np.int32)
    expected = counts @ sparse.csr_array((np.ones(200), (np.arange(200), columns)), shape=(200, width))
    merged = merged_columns(counts, columns, width)
    assert merged.has_canonical_format and not (merged != expected).nnz


@pytest.mark.slow
def test_many_tasks_and_a_growing_table(monkeypatch):
    texts = [" ".join(f"w{n}" for n in range(start, start + 70_000)) for start in (0, 10)] + ["w10 w10"]
    monkeypatch.setattr(counter, "_BYTES_PER_TASK", 1000)
    assert counted(texts) == [Counter(text.split()) for text in texts]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("fire system bill", ["fire", "system", "bill"]),
        ("मुझे किताबें पसंद हैं", ["मुझे", "किताबें", "पसंद", "हैं"]),
        ("C++, C# and C.", ["c++", "c#", "and", "c"]),
        ("end.Next U.S.A. 3.14 isn’t", ["end", "next", "u.s.a", "3.14", "isn't"]),
        ("one<br /><br />two <a href='x y'>three</a> &amp; caf&eacute;", ["one", "two", "three", "café"]),
        ("List<String> a <b and c> d", ["list", "string", "a", "b", "and", "c", "d"]),
        ("-18 -$5 5%-10% pre- A- a+b +44", ["-18", "$", "-5", "5", "%", "10", "%", "pre", "a-", "a", "+", "b", "44"]),
        ("1-12 312-555-0101 2nd 5mg", ["1", "12", "1-12", "312", "555", "0101", "2nd", "5", "mg"]),
        ("Sony™ co\u00adop", ["sony", "coop"]),
    ],
)
def test_words(text, expected):
    assert counted([text]) == [Counter(expected)]


@pytest.mark.parametrize(
    ("a", "b", "least", "most"),
    [
        ("vitamin C", "vitamin D", 0.1, 0.9),
        ("C++ developer", "C# developer", 0.1, 0.9),
        ("Apollo 13", "Apollo 11", 0.1, 0.9),
        ("我喜欢科幻电影", "我喜欢科幻小说", 0.51, 0.9),
        ("İzmir", "izmir", 1, 1),
        ("crème brûlée", "cre\u0300me bru\u0302le\u0301e", 1, 1),
        ("Москва Trade", "Казань Trade", 0.1, 0.6),
        ("running dogs", "runs dog", 1, 1),
        ("the cat is on the mat", "the law is on the books", 0.001, 0.05),
    ],
)
def test_compare(a, b, least, most):
    assert least <= likewise.compare(a, b) <= most


def test_single_characters_are_items():
    assert likewise.Collection(["M", "Z", "9"]).weights()["term"].to_list() == ["m", "z", "9"]


def test_stop_words_ignore_and_min_df(write):
    def terms(**options):
        return set(likewise.Collection(["the fire bill #12", "a fire"], **options).weights()["term"])

    assert terms(stop_words="english") == {"fire", "bill", "12"}
    assert terms(stop_words=write("stop.txt", "The\r\nFIRE\r\n")) == terms(stop_words=["the", "fire"])
    assert terms(stop_words=["the", "fire"]) == {"a", "bill", "12"}
    assert terms(ignore=r"#\d+") == {"the", "a", "fire", "bill"}
    assert terms(min_df=2) == {"fire"}
    assert terms(ngrams="2-2", stop_words="en") == {"fire bill", "bill 12"}


def test_languages():
    assert likewise.compare("Häuser", "Haus", language="de") == 1
    assert likewise.compare("dogs", "dog", language="none") == 0
    with pytest.raises(likewise.LikewiseError, match="Did you mean 'german'"):
        likewise.compare("a", "b", language="germn")
