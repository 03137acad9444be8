"""Street addresses."""

import polars as pl

from likewise.schema.kinds.name import Name
from likewise.schema.name_keys import plain_names
from likewise.schema.profile import Profile

STREET_WORDS = {
    "street": "st", "saint": "st", "road": "rd", "avenue": "ave", "av": "ave", "boulevard": "blvd", "drive": "dr",
    "lane": "ln", "place": "pl", "court": "ct", "square": "sq", "highway": "hwy", "parkway": "pkwy", "terrace": "ter",
    "crescent": "cres", "apartment": "apt", "suite": "ste", "north": "n", "south": "s", "east": "e", "west": "w",
    "first": "1st", "second": "2nd", "third": "3rd", "fourth": "4th", "fifth": "5th", "sixth": "6th", "seventh": "7th",
    "eighth": "8th", "ninth": "9th", "tenth": "10th",
}  # fmt: skip
# In any language, a house number stands just before or after the street's name.
_NUMBERED = (
    r"^\d{1,5}\p{L}?[,/ ].*\p{L}{3}|\p{L}{3}\.?,? (?:д\. |no\.? ?)?\d{1,4}\p{L}?(?:[,/]|$| \d{4})|\d[号號]|\d丁目"
)
_LONGEST = 10  # words


class Address(Name):
    """Another house or flat number, such as 6A and 6B, is a conflict."""

    name = "address"
    has_placeholders = True
    hints = frozenset({"address", "addr", "street", "adresse", "strasse", "straße"})
    NUMBER = r"\d+(?:[a-z]\b)?"

    @classmethod
    def recognises(cls, profile: Profile) -> bool:
        if profile.words > _LONGEST or profile.share(r"\p{L}{3}|\p{Han}") < 0.5:
            return False
        on_a_street = profile.share(rf"\w (?:{'|'.join([*STREET_WORDS, *STREET_WORDS.values()])})\.?(?:,|$)")
        numbers = profile.cells.str.extract(r"(\d+)").drop_nulls()
        # A product's size or a film's year repeats far more often than a house number.
        is_numbered = profile.share(_NUMBERED) > 0.7 and numbers.n_unique() > 2 * len(numbers) ** 0.5
        starts_with_number = profile.share(r"^\d{1,4}\p{L}?,? \p{L}+ \p{L}") > 0.7
        return profile.is_named(cls.hints) or on_a_street > 0.4 or is_numbered or starts_with_number

    @classmethod
    def parse(cls, cells: pl.Series) -> pl.Series:
        return plain_names(cells).str.split(" ").list.eval(pl.element().replace(STREET_WORDS)).list.join(" ")
