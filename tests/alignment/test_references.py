"""A list of references is no sign of copying. The texts and the works that they cite are model-written."""

import textwrap

import pytest

import likewise

ESSAYS = (
    "Ferries kept the islands alive long before any bridge was planned. Farmers sent wool to market on them.",
    "A harbour silts up unless somebody pays for dredging. Few councils wanted that bill in lean years.",
)
STYLES = {
    "apa": [
        "Hale, R. J., & Moss, T. (2011). Tidal harbours and the coastal wool trade. Maritime Towns, 14(2), 33-58.",
        "Northern Harbour Trust. (2019). Dredging costs in small northern ports since the railway age. Quayside Press.",
    ],
    "harvard": [
        "Hale, R. and Moss, T. (2011) 'Tidal harbours and the coastal wool trade', Maritime Towns, 14(2), pp. 33-58.",
        "van Dijk, P. (2019) Dredging costs in small northern ports since the railway age. Leeds: Quayside Press.",
    ],
    "mla": [
        'Hale, Robert, and Tina Moss. "Tidal Harbours and the Coastal Wool Trade." Maritime Towns, vol. 14, 2011.',
        "Okafor, Ngozi. Dredging Costs in Small Northern Ports since the Railway Age. Quayside Press, 2019.",
    ],
    "ieee": [
        '[1] R. Hale and T. Moss, "Tidal harbours and the coastal wool trade," Maritime Towns, vol. 14, 2011.',
        "[2] N. Okafor, Dredging Costs in Small Northern Ports since the Railway Age. Leeds: Quayside Press, 2019.",
    ],
    "vancouver": [
        "1. Hale RJ, Moss T. Tidal harbours and the coastal wool trade. Marit Towns. 2011;14(2):33-58.",
        "2. Okafor N. Dredging costs in small northern ports since the railway age. Leeds: Quayside Press; 2019.",
    ],
}
LAYOUTS = {
    "heading": lambda entries: "\n\nReferences\n\n" + "\n\n".join(entries),
    "no heading": lambda entries: "\n" + "\n".join(entries),
    "one line": lambda entries: " Works cited: " + " ".join(entries),
    "wrapped": lambda entries: "\n\n" + "\n".join(textwrap.fill(entry, 60) for entry in entries),
}


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("style", STYLES)
def test_the_same_references_are_no_passage(style, layout, caplog):
    assert likewise.passages([essay + LAYOUTS[layout](STYLES[style]) for essay in ESSAYS]).is_empty()
    assert "In 2 documents, left out a list of references." in caplog.text


def test_under_a_heading_an_entry_needs_no_author():
    links = (
        "\n\n## Sources\n\n- Tidal harbours and the coastal wool trade, https://example.org/tidal-harbours\n"
        "- Dredging costs in small northern ports since the railway age, read in March 2021\n"
    )
    assert likewise.passages([essay + links for essay in ESSAYS]).is_empty()


def test_references_are_no_part_of_a_share():
    copy = " ".join(ESSAYS)
    texts = [copy + LAYOUTS["heading"](STYLES["apa"]), copy]
    assert likewise.passages(texts, summary=True)["share", "other_share"].rows() == [(1, 1)]


@pytest.mark.parametrize(
    "copied",
    [
        "Hale, R. (2011) argues that tidal harbours shaped the coastal wool trade. Okafor, N. (2019) shows that "
        "dredging costs ruined small northern ports after the railway came.",
        "However, Robert Hale showed in 2011 that tidal harbours shaped the coastal wool trade. Meanwhile, Okafor "
        "found in 2019 that dredging costs ruined small northern ports.",
        "References\n\nThe railway reached the coast in 1871 and took most of the wool trade within ten years. Small "
        "northern ports could no longer pay for dredging and their channels slowly filled with sand until only the "
        "smallest fishing boats could use them.",
    ],
)
def test_prose_that_cites_or_follows_a_heading_is_still_found(copied):
    assert len(likewise.passages([f"{essay}\n\n{copied}" for essay in ESSAYS])) == 1


def test_texts_that_are_only_references_are_compared():
    assert len(likewise.passages(["\n".join(STYLES["apa"])] * 2)) == 1
