"""Fit what the model of matches cannot estimate from a user's table, and judge it on sets that it was not fitted to.

`fit` writes src/likewise/linkage/model/priors.json. `leave_out` fits without each set in turn, and scores that set.
"""

import json
import logging
from collections import defaultdict
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from common import run_cases
from linkage_tables import people_and_events, things
from scipy.optimize import minimize
from scipy.special import expit

import likewise
from likewise.linkage import decision
from likewise.linkage.model import distance, fellegi_sunter, mixture, priors
from likewise.linkage.model import things as model_of_things
from likewise.linkage.model.blocking import within_blocks
from likewise.linkage.model.linker import Linker
from likewise.linkage.model.traits import MISSING, Levels, traits_of
from likewise.schema.kinds import KINDS

# Where the fit starts, and what it is drawn back to.
START = priors.Priors(
    kinds=dict.fromkeys(KINDS, 1.0),
    differences=dict.fromkeys(distance.IN_A_COLUMN + distance.IN_A_ROW, 2.0) | {"decisive conflict": 8.0},
    context=dict.fromkeys((*distance.CONTEXT, "usual"), 0.0),
    mixture={
        "log odds of a match": -0.5, "log odds of a match, deviation": 2.0,
        "log mean": -1.6, "log mean, deviation": 0.5,
        "log shape": 0.0, "log shape, deviation": 0.4, "shape by mean": 12.0,
        "peak": 0.85, "peak, deviation": 0.13,
        "log tail": 2.0, "log tail, deviation": 0.1, "steeper tails": 2.0, "fall": 12.0,
        "rows": 200.0, "runners-up": 0.3, "copies": 0.3, "few rows": 20.0, "with few rows": 0.36,
        "trust in one table": 0.9, "offset in one table": 0.11,
        "trust in two tables": 0.95, "offset in two tables": 0.06,
        "slope": 4.5, "slope by threshold": 1.0, "slope among rivals": 25.0,
    },
    matches={},
    strangers={},
)  # fmt: skip
THRESHOLDS = np.array([0.1, 0.2, 0.3, 0.38, 0.46, 0.54, 0.62, 0.72, 0.85, 1])
WORTH = {"small": 0.4, "no matches": 1, "tiny": 0.1}  # of a table in the fit of the mixture
RANDOM_PAIRS = 300_000
RIDGE_OF_KINDS, RIDGE, RIDGE_OF_MIXTURE = 0.01, 0.0002, 0.002


class Case:
    """A table as the model gets it. Things are measured once, and can then be decided under any priors."""

    def __init__(self, table):
        self.table, self.comparer = table, None
        frames = [frame.drop("entity") for frame in table.frames]
        with patch.object(decision, "Linker", self._note):
            try:
                likewise.match(*frames) if frames[1:] else likewise.Collection(frames[0]).duplicates(review=1)
            except StopIteration:
                entities = pl.concat(frame["entity"] for frame in table.frames).rank("dense").to_numpy()
        self.entities = entities[self.firsts]
        if self.comparer:
            self.pairs = self.comparer.candidates
            self.found, self.is_match = self.comparer.differences(self.pairs), self.are_matches(self.pairs)

    def _note(self, description, left, decisions, allowed, fit, threads):
        def stop(firsts, problem):
            self.firsts, self.problem, self.traits = firsts, problem, traits_of(problem)
            if not self.traits:
                self.comparer = distance.Comparer(problem, lambda *arguments: fit.args[0](firsts, *arguments))
            raise StopIteration

        self.linker = lambda fit=fit: Linker(description, left, decisions, allowed, fit, threads)
        self.linker(stop)

    def are_matches(self, pairs):
        return self.entities[pairs.rows] == self.entities[pairs.others]

    def distances(self, table):
        return distance.weighed(self.found, self.comparer.kinds, table).total

    def f1(self, table):
        with (
            patch.object(model_of_things, "Comparer", lambda *_: self.comparer),
            patch.object(model_of_things, "priors", lambda: table),
            patch.object(fellegi_sunter, "priors", lambda: table),
        ):
            linker = self.linker()
            if self.problem.left is None:
                return self.table.f1(*within_blocks(linker.groups + 1, len(linker.places)))
        order = np.argsort(-linker.log_odds)[: (linker.log_odds > 0).sum()]
        best = order[np.unique(linker.pairs.rows[order], return_index=True)[1]]
        partners = np.full(len(linker.firsts), -1)
        partners[linker.pairs.rows[best]] = linker.firsts[linker.pairs.others[best]]
        rows = np.flatnonzero(partners[linker.places] >= 0)
        return self.table.f1(rows, partners[linker.places[rows]])


def fit_levels(cases, table):
    """For each role, the mean over its columns of how often matches, and random pairs, are at each level."""
    matches, strangers = defaultdict(list), defaultdict(list)
    for case in cases:
        levels, drawn = Levels(case.traits, None), case.problem.random_pairs(RANDOM_PAIRS)
        samples = within_blocks(case.entities, case.problem.size), drawn.where(~case.are_matches(drawn))
        for shares, pairs in zip((matches, strangers), samples, strict=True):
            for trait, own in zip(case.traits, levels(pairs), strict=True):
                counts = np.bincount(own, minlength=MISSING)[:MISSING] + (0.3 if shares is strangers else 2)
                shares[trait.role].append(counts / counts.sum())
    # The public sets are spoiled on purpose. In a real list, another first name or birthday is mostly a relative's.
    for role in {"given", "born"} & set(matches):
        matches[role] = [max(matches[role], key=lambda own: own[-1])]
    of_matches = {role: np.mean(own, axis=0).tolist() for role, own in matches.items()}
    of_strangers = {role: np.mean(own, axis=0).tolist() for role, own in strangers.items()}
    for role, own in of_strangers.items():  # a low level that was never seen is no evidence
        for level in np.flatnonzero(np.array(own[: MISSING - 4]) < 2 / RANDOM_PAIRS):
            own[level] = of_matches[role][level] if of_matches[role][level] < 0.001 else own[level]
    return replace(table, matches=table.matches | of_matches, strangers=table.strangers | of_strangers)


def fit_distance(cases, table):
    """A logistic regression in which each table has its own threshold, so that only the order of its pairs counts."""
    samples = [sample_of(case) for case in cases if case.table.form not in WORTH]
    kinds, names = [kind for kind in KINDS if kind not in ("name", "email")], [*START.differences]

    def table_of(numbers):
        of_kinds, differences, context = np.split(numbers, np.cumsum([len(kinds), len(names)]))
        weights = dict(zip(kinds, np.exp(of_kinds).tolist(), strict=True))
        context = [*context.tolist(), -float(context @ usual)]
        return replace(
            table,
            kinds=weights | {"name": 1.0, "email": weights["phone"]},  # no set of things has e-mail addresses
            differences=dict(zip(names, differences.tolist(), strict=True)),
            context=dict(zip(START.context, context, strict=True)),
        )

    def log_odds(numbers):
        own = table_of(numbers)
        unit = sum(own.differences[name] for name in distance.UNRELATED)
        return -unit * np.concatenate([distance.weighed(found, kinds, own).total for found, kinds, *_ in samples])

    def loss(numbers):
        own = log_odds(numbers)
        for _ in range(4):
            chances = expit(own + offsets[owners])
            slopes = np.bincount(owners, weights * (truth - chances))
            offsets[:] += np.clip(slopes / np.bincount(owners, weights * chances * (1 - chances)), -1, 1)
        shifted = own + offsets[owners]
        errors = weights * (expit(shifted) - truth)
        slope = np.array([errors @ (log_odds(numbers + step) - own) / 0.01 for step in 0.01 * np.eye(len(start))])
        penalty = ridge * (numbers - start)
        return weights @ (np.logaddexp(0, shifted) - truth * shifted) + penalty @ (numbers - start) / 2, slope + penalty

    truth, weights = (np.concatenate([own[at] for own in samples]) for at in (2, 3))
    owners, offsets = np.repeat(np.arange(len(samples)), [len(own[2]) for own in samples]), np.full(len(samples), 4.0)
    weights /= len(samples)
    usual = np.concatenate([own[0].context for own in samples], axis=1) @ (weights * truth)
    start = np.array([0] * len(kinds) + [*START.differences.values()] + [0] * len(distance.CONTEXT))
    ridge = np.where(np.arange(len(start)) < len(kinds), RIDGE_OF_KINDS, RIDGE)
    return table_of(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 25}).x)


def sample_of(case, size=2000):
    """Matches, and other pairs that are among a row's two nearest. The pairs of a large group count for less."""
    pairs, distances, rng = case.pairs, case.distances(START), np.random.default_rng(0)
    ends = pl.DataFrame({"row": np.concatenate(pairs), "distance": np.tile(distances, 2)})
    is_near = ends.select(pl.col("distance").rank("ordinal").over("row") <= 2).to_numpy().reshape(2, -1).any(axis=0)
    partners = np.bincount(np.concatenate(pairs.where(case.is_match)), minlength=case.problem.size)
    weights = np.maximum(partners[np.array(pairs)].max(axis=0), 1) ** -0.5
    weights, chosen = weights / weights[case.is_match].sum(), []
    for own in map(np.flatnonzero, (case.is_match, is_near & ~case.is_match)):
        chosen.append(rng.permutation(own)[:size])
        weights[own] *= len(own) / max(len(chosen[-1]), 1)
    chosen = np.concatenate(chosen)
    found = distance.Differences(*(np.ascontiguousarray(own[..., chosen]) for own in case.found))
    return found, case.comparer.kinds, case.is_match[chosen], weights[chosen]


def f1_by_threshold(case, table):
    scores = []
    for threshold in THRESHOLDS:
        if len(scores) > 2 and scores[-1] < max(scores) / 2 and scores[-1] < scores[-2]:  # it can only fall further
            scores.append(scores[-1] / 2)
            continue
        with patch.object(mixture.Mixtures, "threshold", return_value=threshold):
            scores.append(case.f1(table))
    return scores


def fit_mixture(cases, curves, table, steps=600):
    """A random search for the priors whose thresholds give the best mean F1."""
    counts = [mixture.histograms(case.problem, case.pairs, case.distances(table)) for case in cases]
    worth, rng = [WORTH.get(case.table.form, 1) for case in cases], np.random.default_rng(0)
    names = [name for name in START.mixture if not name.startswith("slope")]
    # A logarithm moves by about a tenth, and any other number by a share of itself.
    scales = np.array(
        [0.15 if name.startswith("log") and "," not in name else START.mixture[name] / 4 for name in names]
    )
    scales[[names.index(name) for name in ("peak", "with few rows")]] = 0.02  # distances

    def priors_of(moves):
        return START.mixture | {
            name: START.mixture[name] + move for name, move in zip(names, moves * scales, strict=True)
        }

    def score(moves):
        grid = mixture.Mixtures(priors_of(moves))
        f1s = [
            np.interp(grid.threshold(own), THRESHOLDS, curves[case]) for case, own in zip(cases, counts, strict=True)
        ]
        return np.average(f1s, weights=worth) - RIDGE_OF_MIXTURE * np.mean(moves**2)

    best = np.zeros(len(names))
    top = score(best)
    for _ in range(steps):
        moves = np.clip(best + rng.normal(0, 0.6, len(names)) * (rng.random(len(names)) < 0.15), -3, 3)
        if (own := score(moves)) > top:
            best, top = moves, own
    return replace(table, mixture={name: float(value) for name, value in priors_of(best).items()})


def fit_slope(cases, table):
    """The slope of the log-odds that best foretells which of the rows' nearest rows are matches."""
    grid, samples = mixture.Mixtures(table.mixture), []
    for case in cases:
        distances = case.distances(table)
        threshold = grid.threshold(mixture.histograms(case.problem, case.pairs, distances))
        nearest = np.full(case.problem.size, np.inf)
        np.minimum.at(nearest, np.concatenate(case.pairs), np.tile(distances, 2))
        chosen = (distances <= nearest[np.array(case.pairs)]).all(axis=0)
        if case.problem.left is None:  # in two tables the rivals say more
            samples.append((threshold, threshold - distances[chosen], case.is_match[chosen]))

    def loss(numbers):
        signed = (numbers[0] * own ** -numbers[1] * gaps * (1 - 2 * truth) for own, gaps, truth in samples)
        return np.mean([np.logaddexp(0, own).mean() for own in signed])

    slope, power = minimize(loss, [START.mixture["slope"], START.mixture["slope by threshold"]]).x.tolist()
    return replace(table, mixture=table.mixture | {"slope": slope, "slope by threshold": power})


@cache
def all_cases(data):
    """The cases, and for things their F1 at each threshold."""
    logging.getLogger("likewise").setLevel(logging.ERROR)
    cases = [Case(table) for table in (*things(data), *people_and_events(data))]
    of_things = [case for case in cases if case.comparer]
    table = fit_distance(of_things, START)
    return cases, {case: f1_by_threshold(case, table) for case in of_things}


def fitted(cases, curves, table=START):
    of_things = [case for case in cases if case.comparer]
    table = fit_levels([case for case in cases if case.traits and case.table.form == "as given"], table)
    return fit_slope(of_things, fit_mixture(of_things, curves, fit_distance(of_things, table)))


def fit(data):
    table = json.loads(json.dumps(asdict(fitted(*all_cases(data)))), parse_float=lambda own: float(f"{float(own):.3g}"))
    lines = (
        f'  "{name}": {{\n' + ",\n".join(f'    "{key}": {json.dumps(value)}' for key, value in part.items()) + "\n  }"
        for name, part in table.items()
    )
    Path(priors.__file__).with_suffix(".json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


def leave_out(data):
    """A role that only the set itself has keeps its levels."""
    cases, curves = all_cases(data)
    for name in dict.fromkeys(case.table.name for case in cases):
        own, others = ([case for case in cases if (case.table.name == name) == wanted] for wanted in (True, False))
        if own[0].traits:
            table = fit_levels(
                [case for case in others if case.traits and case.table.form == "as given"], priors.priors()
            )
        else:
            table = fitted([case for case in others if case.comparer], curves, priors.priors())
        scores = (f"{case.table.form} {case.f1(table):.3f} ({case.f1(priors.priors()):.3f})" for case in own)
        print(f"{name}, left out (and fitted on):", ", ".join(scores), flush=True)


if __name__ == "__main__":
    run_cases(__doc__, fit, leave_out)
