"""What a collection is about: its topics, as tables and as the points of a map."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from likewise.corpus.corpus import Corpus
from likewise.corpus.views import shown_words
from likewise.engine.rows import Hits
from likewise.errors import LikewiseError, needing_extra
from likewise.pairs.joiner import Joiner
from likewise.values import limits
from likewise.values.frames import as_text
from likewise.values.markup import without_html

_TYPICAL, _OUTLIERS_NAMED = 3, 10
_OPENING = 200  # characters of an item's text on the map
_ITEMS_PER_NEIGHBOUR = 4  # a small collection has fewer neighbours, or every item would be tied to all


def count_asked(given: int | str | None) -> int | str | None:
    """The checked value of `--topics`."""
    if given is None or str(given).lower() in ("coarser", "finer"):
        return given and str(given).lower()
    if not (str(given).isdecimal() and 1 <= int(given) <= limits.TOPICS):
        raise LikewiseError(f"`--topics` takes a number from 1 to {limits.TOPICS}, coarser or finer; not {given!r}.")
    return int(given)


class TopicModel:
    """The topics of a corpus, and each item's topic and fit. `joiner` finds the items' neighbours."""

    def __init__(self, corpus: Corpus, joiner: Joiner, asked: int | str | None) -> None:
        with needing_extra("topics", "Finding topics"):
            from likewise.topics.communities import NEIGHBOURS, neighbour_graph
        from likewise.topics.centroids import Centres
        from likewise.topics.partition import partition
        from likewise.topics.topic_names import topic_names

        if not len(corpus):
            raise LikewiseError("There are no items, so there are no topics.")
        k = min(NEIGHBOURS, max(2, len(corpus) // _ITEMS_PER_NEIGHBOUR))
        self._records, self._threads = corpus.records, corpus.settings.threads
        self._graph = neighbour_graph(Hits.joined(list(joiner.nearest(None, None, k, None))), len(corpus))
        self._topics, self._fits = partition(self._graph, Centres(corpus.vectors.rows, self._threads), asked)
        worded = shown_words(corpus)
        self._texts = worded.records.roles.texts
        self._names = pl.Series(topic_names(worded, self._topics, self._fits, corpus.records.name))

    def listed(self, show: Sequence[str] = ()) -> pl.DataFrame:
        """id, topic, name, fit, in source order."""
        own = pl.DataFrame({"topic": self._topics, "name": self._names.gather(self._topics), "fit": self._fits})
        return pl.DataFrame(self._records.describe(np.arange(len(own)), show, taken=own.columns)).hstack(own)

    def summary(self) -> pl.DataFrame:
        """topic, size, name and items: the most typical, or the strongest outliers."""
        rows, has_neighbour = [], np.diff(self._graph.indptr) > 0
        for topic in np.roll(np.arange(len(self._names)), -1).tolist():
            own = np.flatnonzero(self._topics == topic)
            if topic:
                shown = own[np.argsort(-self._fits[own], kind="stable")[:_TYPICAL]]
            else:
                shown = own[np.lexsort((self._fits[own], has_neighbour[own]))[:_OUTLIERS_NAMED]]
            if len(own):
                rows.append((topic, len(own), self._names[topic], [self._records.preview(at) for at in shown]))
        schema = {"topic": pl.Int64, "size": pl.Int64, "name": pl.String, "items": pl.List(pl.String)}
        return pl.DataFrame(rows, schema, orient="row")  # type: ignore[arg-type]

    def points(self) -> pl.DataFrame:
        """id, title, text, topic, fit, x and y, as a map draws them."""
        from likewise.topics.layout import layout

        records, places = self._records, layout(self._graph, self._topics, self._threads)
        texts = [name for name in self._texts if name != records.roles.title and name not in records.dropped]
        cells = max(
            (as_text(records.frame[name]) for name in texts), key=lambda own: own.str.len_bytes().sum(), default=None
        )
        nothing = pl.Series([None] * len(records), dtype=pl.String)
        opening = without_html((nothing if cells is None else cells).fill_null("").str.head(2 * _OPENING))
        return pl.DataFrame(
            {
                "id": records.spelled_ids,
                "title": nothing if records.titles is None else records.titles,
                "text": opening.str.replace_all(r"\s+", " ").str.strip_chars().str.head(_OPENING),
                "topic": self._topics,
                "fit": self._fits,
                "x": places[:, 0],
                "y": places[:, 1],
            }
        )
