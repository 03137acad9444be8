"""A score of 1 means that a reader would call two texts the same: what is folded, and what is kept."""

import io

import numpy as np
import polars as pl
import pytest

import likewise
from likewise import Collection, compare
from likewise.similarity import matrix

MEASURES = pytest.mark.parametrize("measure", ["tfidf", "chars"])


def pairs(text):
    return pytest.mark.parametrize(("a", "b"), [pair.strip().split(" | ") for pair in text.split(";")])


@MEASURES
@pairs("""2.5 mg | 25 mg; .5 mg | 5 mg; 2,5 mg | 25 mg; 1/2 in | 12 in; 1/2 in | 2/1 in; 1/2 in | 1-2 in;
    1½ in | 11/2 in; €100 | 100;
    Flat 1-12 | Flat 11-2; Flat 1-12 | Flat 12-1; 1:30 | 130; 10² | 102; 192.168.1.11 | 192.168.11.1; C# | C++; C | C#;
    -18 C | 18 C; (−18) | (18); 気温-18度 | 気温18度; -$5 | $5; S24 | S24+; 5.1 | 5.1+; DVD+RW | DVD-RW; $100 | €100;
    100 ₽ | 100 ₹; 5% | 5; <5 mg | >5 mg; x < 5 | x > 5; type A+ | type A-; AB- | AB; I ❤ NY | I 💔 NY""")
def test_kept(a, b, measure):
    assert compare(a, b, measure=measure) < 1


@MEASURES
@pairs("""2.5 mg | 2.5mg; 2,5 mg | 2.5 mg; .5 mg | 0.5 mg; 1,000 | 1000; 1½ | 1 1/2; −18 | -18; 1–12 | 1-12;
    €100 | 100 €; 5 % | 5%;
    -$5 | $-5; +44 | 44; #12 | 12; cats - dogs | cats dogs; pre- and post | pre and post; ۱۲ | 12; مُحَمَّد | محمد;
    محـــمد | محمد; שָׁלוֹם | שלום; أسامة | اسامة; علي | علی; كتاب | کتاب; Once Upon A Time | once upon a time""")
def test_folded(a, b, measure):
    assert compare(a, b, measure=measure) == 1


@pairs("""PS-LX350H | PSLX350H; 312-555-0101 | 3125550101; 312.555.0101 | (312)555-0101; café | cafe; Łódź | Lodz;
    Đỗ Đức | Do Duc; Søren Kjær | Soren Kjaer; Ħamrun | Hamrun; IŞIK | ışık; Wi-Fi | WiFi;
    Marie-Claire | Marie Claire; فاطمة | فاطمه; مصطفى | مصطفي""")
def test_folded_by_chars(a, b):
    assert compare(a, b, measure="chars") == 1


@MEASURES
@pytest.mark.parametrize(
    ("name", "wrong", "right"),
    [
        ("Syrup 2.5 mg", "Syrup 25 mg", "Syrup 2.5mg"),
        ("Pipe 1/2 in", "Pipe 12 in", "Pipe 1/2in"),
        ("Flat 1-12", "Flat 11-2", "Flat 1-12"),
        ("C# developer", "C++ developer", "C# developer"),
    ],
)
def test_match(name, wrong, right, measure):
    assert likewise.match([name], [wrong, right], measure=measure).select("other_id", "score").rows() == [(1, 1)]


def test_tags_keep_their_signs():
    collection = Collection({"blood": ["A+", "A-", "a−", "A"]}, tags="blood")
    assert collection.matrix()[1].tolist() == [0, 1, 1, 0]
    assert collection.similar(query="A+")["id"].to_list() == [0]


@pytest.mark.parametrize("listed", [False, True])
@pytest.mark.parametrize(
    ("a", "b", "language"),
    [
        ("The parcel was delivered", "The parcel was not delivered", "en"),
        ("It works", "It doesn't work", "en"),
        ("with sugar", "without sugar", "en"),
        ("before meals", "after meals", "en"),
        ("vitamin A", "vitamin", "en"),
        ("vitamin a tablets", "vitamin tablets", "en"),
        ("Henry I", "Henry", "en"),
        ("IT manager", "manager", "en"),
        ("Das Paket ist angekommen", "Das Paket ist nicht angekommen", "de"),
        ("avec sucre", "sans sucre", "fr"),
        ("vitamina E", "vitamina", "es"),
        ("посылка доставлена", "посылка не доставлена", "ru"),
        ("có đường", "không có đường", "vi"),
    ],
)
def test_negations_and_names_count(a, b, language, listed):
    assert compare(a, b, language=language, stop_words=language if listed else None) < 0.9


def test_an_article_is_still_a_function_word_beside_a_pair_with_a_name():
    texts = [("I saw a cat", "saw the cat"), ("vitamin A", "vitamin")]
    assert likewise.compare_pairs(texts)["score"].to_list() == [compare(*pair) for pair in texts]
    assert compare(*texts[0]) > 0.98 and compare(*texts[0], stop_words="en") == 1


def test_turkish():
    assert compare("IŞIK İZMİR", "ışık izmir", language="turkish") == 1
    assert compare("KIR", "kir", language="turkish") == 0
    assert Collection({"tag": ["IŞIK", "ışık"]}, tags="tag", language="tr").matrix().min() == 1
    assert likewise.Vectorizer(vocabulary=["IŞIK"], language="tr").fit_transform(["ışık"]).sum() == 1


def test_korean_particles():
    collection = Collection(["부산은 항구 도시다", "나는 부산에서 태어났다", "서울의 가을"])
    assert sorted(collection.similar(query="부산")["id"]) == [0, 1]
    assert compare("고양이가 책을 학교에서는", "고양이 책 학교") == 1
    assert compare("가을 사과 결과", "가 사 결") == 0


def test_vectors(run):
    a, b = "[1, 1, 1, 1, 1, 0]", "[1, 1, 1, 1, 0, 1]"
    assert run("compare", a, b).out.strip() == "0.8"
    assert compare("[1 0.]", "[-1e0, 0]") == -1
    scored = likewise.compare_pairs([("cat", "cats"), (a, b)], why=True)
    assert scored["score"].to_list() == [1, 0.8]
    assert sum(part["share"] for part in scored["why"][1]) == pytest.approx(0.8)
    assert likewise.compare_pairs(pl.DataFrame({"id": [7], "a": [[3, 4]], "b": [[4, 3]]})).rows() == [(7, 0.96)]
    with pytest.raises(likewise.LikewiseError, match="must agree"):
        compare("[1, 2]", "[1, 2, 3]")


def test_titles():
    titles = ["Type A-", "Type A", "-18 C", "18 C", "$100", "100", "Pipe 1/2", "Pipe 1-2", "Łódź", "3:10 to Yuma", "8½"]
    collection = Collection({"title": titles, "text": ["x"] * len(titles)}, title="title", text="text")
    finder = collection._backend.records.finder
    assert [finder.one(f"title:{title}") for title in titles] == list(range(len(titles)))
    assert [finder.one(name) for name in ("lodz", "3 10 to yuma", "8 1/2")] == [8, 9, 10]


def test_a_matrix_in_pieces(run, write, monkeypatch):
    texts = [f"w{n % 7} w{n % 5}" for n in range(70)]
    expected = Collection(texts).matrix()
    monkeypatch.setattr(matrix, "_ROWS_PER_PIECE", 32)
    table = pl.read_csv(io.StringIO(run("matrix", write("a.txt", "\n".join(texts))).out))
    assert table["id"].to_list() == list(range(70)) and np.array_equal(table.drop("id").to_numpy(), expected)
