"""Choose the pairs that a person is asked about, one after another, as `--review` would."""

import hashlib
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from likewise.arrays import Array
from likewise.corpus.corpus import Corpus
from likewise.linkage.decision import review_table, searcher
from likewise.linkage.model.attributes import describe
from likewise.linkage.model.evidence import Evidence, Model, Pairs, Problem
from likewise.linkage.model.linker import Linker, fitted
from likewise.linkage.review.decisions import Answer, Decisions, consistent
from likewise.linkage.review.standing import Standing, standing_of
from likewise.pairs.restrictions import Allowed, Restrictions
from likewise.records.records import Records
from likewise.schema.table import is_embedding
from likewise.values.frames import as_text

if TYPE_CHECKING:
    from likewise.pairs.joiner import Joiner

# The positions of two rows. With two tables, the second counts on from the last left row.
Pair = tuple[int, int]
_MODELS_KEPT = 4  # for the answers so far, for one less, and for those that may come next
_DIGESTS_KEPT = 50_000


class Question(NamedTuple):
    """The pair to ask about, if any is left, and how many pairs are in doubt."""

    pair: Pair | None
    probability: float | None
    doubts: int


class Review:
    """One table or two under review. It keeps the fitted model and its evidence, which answers only correct."""

    def __init__(self, sides: Sequence[Records], corpus: Corpus, joiner_of: Callable[[Corpus], "Joiner"]) -> None:
        self.sides, self._threads = sides, corpus.settings.threads
        self._left = len(sides[0]) if len(sides) > 1 else None
        self._description = describe(sides, corpus.settings)
        self._allowed = Allowed(Restrictions(), corpus.records)
        self._search = searcher(corpus, self._left, joiner_of)
        self._models, self._digests = _Models(), dict[Pair, str]()
        self._latest: tuple[Decisions, Linker] | None = None  # of the last question

    def _linker(self, decisions: Decisions) -> Linker:
        if (latest := self._latest) and all(map(np.array_equal, latest[0], decisions)):
            return latest[1]
        return Linker(self._description, self._left, decisions, self._allowed, self._model, self._threads)

    def _model(self, firsts: Array, problem: Problem) -> Model:
        """Caches the model, and fits it again only when a label splits identical rows."""
        return self._models.get(firsts.tobytes(), partial(fitted, self._search, firsts, problem))

    def question(self, decisions: Decisions, skipped: Sequence[Pair] = (), again: Pair | None = None) -> Question:
        """The first pair of `--review` that is not `skipped`; or the pair `again`, if that is still open."""
        linker, passed = self._linker(decisions), set(skipped)
        self._latest = decisions, linker
        pairs = linker.questions(len(passed) + 1)
        waiting = [pair for pair in zip(*(side.tolist() for side in pairs), strict=True) if pair not in passed]
        if again:
            rows, others = linker.candidate_rows.where(linker.open_questions())
            waiting = [again] if ((rows == again[0]) & (others == again[1])).any() else waiting
        if not waiting:
            return Question(None, None, linker.doubts)
        evidence = linker.evidence(Pairs(*np.array(waiting[:1]).T))
        return Question(waiting[0], float(expit(evidence.total).round(9)[0]), linker.doubts)

    def standing(self, decisions: Decisions) -> Standing:
        """How much is settled, and whether more answers are worth giving."""
        return standing_of(self._linker, decisions, self._left)

    def decisions(self, answers: Mapping[Pair, bool]) -> Decisions:
        """Refuses answers that contradict each other, and names them by their ids."""
        named = {
            pair: Answer(same, "the answer about " + " and ".join(self.ids(pair))) for pair, same in answers.items()
        }
        return consistent(named, len(self.sides))

    def answers_table(self, decisions: Decisions) -> pl.DataFrame:
        """The table of `--review` for the answered pairs, with its labels filled in."""
        pairs, labels = Pairs(decisions.rows, decisions.others), np.where(decisions.same, "yes", "no")
        table = review_table(self._linker(decisions), self.sides, pairs, [()] * len(self.sides))
        return table.with_columns(label=pl.Series(labels)).drop("probability")

    def prepare(self, decisions: Decisions, pair: Pair) -> None:
        """Fit now what an answer to `pair` will need. That is the same for a yes as for a no."""
        self._linker(Decisions(*map(np.append, decisions, (*pair, False))))

    def cells(self, pair: Pair) -> list[tuple[str, str, str]]:
        """The name and the two values of each column: the title, those that are compared, and the others."""
        found = [(each.name, each.written[pair[0]], each.written[pair[1]]) for each in self._description.attributes]
        rest: dict[str, list[str | None]] = {}
        for place, side, at in zip((0, -1), (self.sides[0], self.sides[-1]), self.positions(pair), strict=True):
            taken = {side.roles.id, *(name for each in self._description.attributes for name in each.columns[place])}
            for column in side.frame:
                if column.name not in taken and not is_embedding(column):
                    rest.setdefault(column.name, [None, None])[place] = as_text(column[at : at + 1])[0]
        found += [(name, own, other) for name, (own, other) in rest.items()]
        found.sort(key=lambda row: row[0] != self.sides[0].roles.title)
        return [(name, (own or "").strip(), (other or "").strip()) for name, own, other in found if own or other]

    def ids(self, pair: Pair) -> tuple[str, str]:
        """The ids of a pair, as text."""
        row, other = self.positions(pair)
        return self.sides[0].spelled_ids[row], self.sides[-1].spelled_ids[other]

    def pair(self, id: str, other_id: str) -> Pair | None:
        """The pair with these ids, if there is one."""
        row, other = self.sides[0].spelled_ids.index_of(id), self.sides[-1].spelled_ids.index_of(other_id)
        if row is None or other is None or row == (other := other + (self._left or 0)):
            return None
        return min(row, other), max(row, other)

    def digest(self, pair: Pair) -> str:
        """A hash of a pair's cells. It changes if other rows have come to have the pair's ids."""
        if (digest := self._digests.get(pair)) is None:
            if len(self._digests) > _DIGESTS_KEPT:
                self._digests = {}
            rows = zip((self.sides[0], self.sides[-1]), self.positions(pair), strict=True)
            cells = [as_text(column[at : at + 1])[0] for side, at in rows for column in side.frame]
            digest = self._digests[pair] = hashlib.sha256(repr(cells).encode()).hexdigest()[:16]
        return digest

    def positions(self, pair: Pair) -> Pair:
        """Each row's position in its own table."""
        return pair[0], pair[1] - (self._left or 0)


class _Models:
    """The models that were used last. One that is known does not wait for another to be fitted."""

    def __init__(self) -> None:
        self._known: dict[bytes, Model] = {}
        self._fitting, self._changing = threading.Lock(), threading.Lock()

    def get(self, key: bytes, fit: Callable[[], Model]) -> Model:
        if (model := self._known.get(key)) is None:
            with self._fitting:
                model = self._known.get(key) or _Remembering(fit())
                self._keep(key, model)
        self._keep(key, model)
        return model

    def _keep(self, key: bytes, model: Model) -> None:
        with self._changing:
            others = [each for each in self._known.items() if each[0] != key]
            self._known = dict([*others, (key, model)][-_MODELS_KEPT:])


class _Remembering(Model):
    """A model that weighs its candidates once, and then looks their evidence up."""

    def __init__(self, model: Model) -> None:
        self.candidates, self.totals, self.sharpness = model.candidates, model.totals, model.sharpness
        self.sharing = model.sharing
        self._model, self._known = model, (model.candidates, model.evidence(model.candidates))

    def evidence(self, pairs: Pairs) -> Evidence:
        known, found = self._known
        if not np.isin(pairs.keys(), known.keys()).all():
            known = Pairs.of(*map(np.concatenate, zip(known, pairs, strict=True)))
            known, found = self._known = known, self._model.evidence(known)
        at = np.searchsorted(known.keys(), pairs.keys())
        rest = {name: part[at] for name, part in found.rest.items()}
        return Evidence(found.weights.take(at, 1), found.agreement.take(at, 1), rest)
