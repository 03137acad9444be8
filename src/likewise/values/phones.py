"""Read phone numbers, with the country codes and trunk prefixes that libphonenumber knows."""

import polars as pl

PHONE_LIKE = r"^(?:\+ ?|\(\+?)?(?:\d[-./() ]{0,3}){6,19}\d(?: ?(?:x|ext\.?) ?\d+)?$"
# These have enough digits too: a decimal number and an IP address.
NOT_A_PHONE = r"^\+?\d+\.\d+$|^\d{1,3}(?:\.\d{1,3}){3}$"


def phone_parts(cells: pl.Series) -> pl.DataFrame:
    """For cells in lower case: all their `digits`, the `national` number, and the `trunk` prefix that goes before it.

    The last two are null unless a number begins with + or 00. No part has leading zeros.
    """
    digits, bare = (
        own.str.replace_all(r"\D", "").str.strip_chars_start("0") for own in (cells, cells.str.replace(r"\(0\)", ""))
    )
    abroad = bare.set(~cells.str.contains(r"^\(?(?:\+|00)").fill_null(False), None)
    national = trunk = cells.clear(len(cells))
    if abroad.count():
        from phonenumbers import COUNTRY_CODE_TO_REGION_CODE, PhoneMetadata

        # No country code is the start of another.
        codes = abroad.str.extract(f"^({'|'.join(map(str, COUNTRY_CODE_TO_REGION_CODE))})")
        national = abroad.str.strip_prefix(codes).str.strip_chars_start("0")
        regions = {code: COUNTRY_CODE_TO_REGION_CODE[int(code)][0] for code in codes.drop_nulls().unique()}
        rules = {code: PhoneMetadata.metadata_for_region(region) for code, region in regions.items()}
        prefixes = {code: ((own and own.national_prefix) or "").lstrip("0") for code, own in rules.items()}
        trunk = codes.replace(prefixes)
    return pl.DataFrame({"digits": digits, "national": national, "trunk": trunk})
