"""Numbers and dates read back as what was meant, or are refused."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from likewise import Collection, LikewiseError
from likewise.values.numbers import read_numbers


def read(*cells, name="x"):
    return read_numbers(pl.Series(name, cells)).values.tolist()


NEGATIVES = ["-{a}{n}{b}", "−{a}{n}{b}", "–{a}{n}{b}", "—{a}{n}{b}", "{a}-{n}{b}", "- {a}{n}{b}", "({a}{n}{b})"]
NEGATIVES += ["{a}({n}){b}", "{a}( {n} ){b}", "{a}{n}-{b}", "{a}{n}{b}-", "{a}{n}{b} –"]


@pytest.mark.slow
@settings(max_examples=300, derandomize=True)
@given(
    cents=st.lists(st.integers(-(10**12), 10**12), min_size=1, max_size=5),
    marks=st.sampled_from([("", "."), (",", "."), ("'", "."), ("’", "."), ("", ","), (".", ","), ("\u202f", ",")]),
    unit=st.sampled_from([("", ""), ("$", ""), ("EUR ", ""), ("", " €"), ("", "%"), ("", " kg")]),
    negative=st.sampled_from(NEGATIVES),
    whole=st.booleans(),
)
def test_a_number_in_any_style_reads_back_as_itself(cents, marks, unit, negative, whole):
    def spelled(value, decimals):
        digits = f"{abs(value):,.{decimals}f}".translate(dict(zip(b",.", marks, strict=True)))
        return (negative if value < 0 else "{a}{n}{b}").format(a=unit[0], n=digits, b=unit[1])

    values = [value if whole else value / 100 for value in cents]
    # The last cell shows which mark is for decimals.
    assert read(*(spelled(value, 0 if whole else 2) for value in values), spelled(0.25, 2)) == [*values, 0.25]


def test_signs():
    assert read("(500)", "(1,200)", "700-", "–5", "$(5)", "-$5", "+30") == [-500, -1200, -700, -5, -5, -5, 30]
    assert read("700,-", "1.200,–", "2,50") == [700, 1200, 2.5]
    assert read("5-star", "3-star") == [5, 3]
    assert read("(1995)", "2019–", "2001", name="Year") == [1995, 2019, 2001]


@pytest.mark.parametrize(
    "cells",
    [
        ["500 CR", "200"],
        ["500 CR", "200 DR"],
        ["minus 5", "3"],
        ["▲500", "200"],
        ["<500>", "200"],
        ["(1995)", "2000"],
        ["5–10"],
        ["15-Mar", "16-Mar"],
        ["15-Mar", "15-Apr"],
        ["Mar 15", "Mar 16"],
        ["Mar-15", "Mar-16"],
        ["Mar 15 10:30", "2024-03-16"],
        ["Mar 15 3pm", "Mar 16 4pm"],
        ["15.03.", "16.03."],
        ["3/4/2024 10:30 a.m."],
        ["2024-03-15 10:00 IST", "2024-03-15 10:00 UTC"],
        ["2024-03-15 10:00 MSK", "2024-03-15 10:00 UTC"],
        ["2024-03-15 10:00 (МСК)", "2024-03-15 10:00"],
        ["2024-03-15 10:00 Europe/Moscow", "2024-03-15 10:00 Asia/Tokyo"],
    ],
)
def test_what_is_unclear_is_refused(cells):
    with pytest.raises(LikewiseError, match="column 'x'"):
        read(*cells)


@pytest.mark.parametrize(
    ("earlier", "later", "hours"),
    [
        ("15-Mar-24", "16-Mar-24", 24),
        ("Mar-24", "Apr-24", 31 * 24),
        ("Dec-99", "Jan-00", 31 * 24),
        ("Mar '23", "Mar '24", 366 * 24),
        ("Mar 15, 2024 11am", "Mar 15, 2024 3:30 p.m.", 4.5),
        ("2024-03-15 10:00 EST", "2024-03-15 10:00 PST", 3),
        ("2024-03-15 10:00 IST", "2024-03-15 11:00 IST", 1),
        ("2024-03-15 10:00 GMT+2", "2024-03-15T10:00:00Z", 2),
        ("2024–03–15T10:00+05:30", "2024-03-15T10:00-0100", 6.5),
        ("Fri Mar 15 10:00:00 +0000 2024", "Fri Mar 15 2024 12:00:00 GMT+0100 (CET)", 1),
        ("10:00 Oct 15 2024", "10:00 Sept 15 2025", 335 * 24),
    ],
)
def test_the_time_between_dates(earlier, later, hours):
    first, second = read(earlier, later)
    assert (second - first) * 24 == pytest.approx(hours)


@pytest.mark.parametrize(("zone", "asked"), [("MSK", "UTC"), ("UTC", "MSK"), ("MSK", "+03:00")])
def test_a_filter_does_not_compare_across_an_unknown_zone(zone, asked):
    events = Collection({"text": ["start", "stop"], "at": [f"2024-03-15 {hour}:00 {zone}" for hour in (10, 14)]})
    for own in ("", zone):
        assert events.search("start stop", where=f"at > '2024-03-15 12:00 {own}'")["id"].to_list() == [1]
    with pytest.raises(LikewiseError, match="time zone"):
        events.search("stop", where=f"at > '2024-03-15 12:00 {asked}'")
