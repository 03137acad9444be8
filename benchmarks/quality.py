"""How well each measure agrees with people, beside scikit-learn, gensim and MiniLM alone. Prints a Markdown table."""

import numpy as np
import polars as pl
from common import REVIEWS, gensim_soft_cosine, minilm_vectors, run_cases
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer

import likewise
from likewise.embeddings.hub import DEFAULT_MODEL
from likewise.embeddings.model import OnnxModel


def lee(data):
    """Pearson correlation with the ratings of 1,225 pairs of news items."""
    texts = pl.concat(pl.read_csv(data / "lee" / name)["text"] for name in ("docs.csv", "background.csv"))
    pairs = pl.read_csv(data / "lee/pairs.csv")
    return texts, lambda scores: stats.pearsonr(scores[pairs["id_a"], pairs["id_b"]], pairs["score"]).statistic


def sentence_pairs(path):
    """Spearman correlation with the ratings of sentence pairs."""
    pairs = pl.read_csv(path).filter(split="test")
    texts = pl.concat([pairs["text_a"], pairs["text_b"]])
    return texts, lambda scores: stats.spearmanr(scores.diagonal(len(pairs)), pairs["score"]).statistic


def questions(data):
    """Mean average precision in ranking ten candidates for each forum question."""
    rows = pl.read_csv(data / "semeval2016_task3b/pairs.csv").filter(split="test").fill_null("")
    asked = rows.unique("query_id", maintain_order=True)
    texts = pl.concat(
        [asked["query_subject"] + " " + asked["query_body"], rows["cand_subject"] + " " + rows["cand_body"]]
    )

    def average_precision(scores, query):
        own = (rows["query_id"] == query).to_numpy()
        relevant = rows["relevant"].to_numpy()[own][np.argsort(-scores[own], kind="stable")]
        places = np.flatnonzero(relevant) + 1
        return np.mean(np.arange(1, len(places) + 1) / places) if len(places) else 0

    return texts, lambda s: np.mean(list(map(average_precision, s[: len(asked), len(asked) :], asked["query_id"])))


def reviews(data):
    """Of a review's four nearest, the share about the same film. Every 14th film with five reviews or more."""
    rows = pl.read_ndjson(data / REVIEWS).unique("text", keep="first", maintain_order=True)
    films = rows["title_id"].value_counts().filter(pl.col("count") >= 5)["title_id"].sort().gather_every(14)
    rows = rows.filter(pl.col("title_id").is_in(films.implode())).sample(fraction=1, shuffle=True, seed=0)
    film = rows["title_id"].rank("dense").to_numpy()

    def judge(scores):
        nearest = np.argsort(2 * np.eye(len(film)) - scores, kind="stable")[:, :4]
        return np.mean(film[nearest] == film[:, None])

    return rows["text"].str.replace_all("<br />", " "), judge


def products(data):
    """The share of one shop's product names whose best match in another shop is right."""
    abt, buy, matches = (pl.read_csv(data / f"abt_buy/{name}.csv") for name in ("abt", "buy", "matches"))

    def judge(scores):
        chosen = pl.DataFrame({"idAbt": abt["id"], "idBuy": buy["id"][scores[: len(abt), len(abt) :].argmax(1)]})
        return len(chosen.join(matches, on=chosen.columns, how="semi")) / len(abt)

    return pl.concat([abt["name"], buy["name"]]), judge


def scikit_learn(**options):
    def scores(texts):
        rows = TfidfVectorizer(**options).fit_transform(texts)
        return (rows @ rows.T).toarray()

    return scores


def minilm_alone(texts):
    rows = OnnxModel(DEFAULT_MODEL, None).embed(texts)
    return rows @ rows.T


def measure(name):
    return lambda texts: likewise.Collection(texts, measure=name).matrix()


# Each with whether it can read Japanese at all.
SYSTEMS = {
    "scikit-learn TF-IDF": (scikit_learn(), True),
    "**`tfidf`**": (measure("tfidf"), True),
    "scikit-learn character 3- and 4-grams": (scikit_learn(analyzer="char_wb", ngram_range=(3, 4)), True),
    "**`chars`**": (measure("chars"), True),
    "**`context`**": (measure("context"), True),
    "gensim soft cosine, MiniLM word vectors": (lambda texts: gensim_soft_cosine(texts, minilm_vectors(texts)), False),
    "**`soft`**": (measure("soft"), False),
    "MiniLM alone": (minilm_alone, False),
    "**`semantic`**": (measure("semantic"), False),
}


def texts(data):
    tasks = {
        "lee": lee(data),
        "stsb": sentence_pairs(data / "stsb/pairs.csv"),
        "japanese": sentence_pairs(data / "stsb_multi/ja.csv"),
        "questions": questions(data),
        "reviews": reviews(data),
        "products": products(data),
    }
    print(f"| | {' | '.join(tasks)} |\n|---|{'---|' * len(tasks)}")
    for label, (system, reads_japanese) in SYSTEMS.items():
        figures = [
            f"{judge(system(items.fill_null('').to_list())):.3f}" if reads_japanese or name != "japanese" else ""
            for name, (items, judge) in tasks.items()
        ]
        print(f"| {label} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    run_cases(__doc__, texts)
