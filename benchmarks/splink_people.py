"""Deduplicate the made-up people with Splink: python splink_people.py PEOPLE OUT THREADS."""

import sys

import duckdb
import splink.comparison_level_library as levels
import splink.comparison_library as comparisons
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

CLEANED = """
create table people as
select * replace (right(regexp_replace(phone, '[^0-9]', '', 'g'), 10) as phone),
    list_sort([first_name, last_name])[1] || ' ' || list_sort([first_name, last_name])[2] as sorted_name
from read_csv(?, all_varchar = true)
"""
SAME_PHONE, SAME_STREET = "phone_l = phone_r", "levenshtein(address_l, address_r) <= 2"
SAME_TOWN = "(postcode_l = postcode_r or city_l = city_r)"
# A family shares all of these columns. Compared apart, they would count many times and merge its members.
HOUSEHOLD = comparisons.CustomComparison(
    output_column_name="household",
    comparison_levels=[
        levels.And(*(levels.NullLevel(name) for name in ("phone", "address", "postcode", "city"))),
        levels.CustomLevel(f"{SAME_PHONE} or ({SAME_TOWN} and {SAME_STREET})"),
        levels.ExactMatchLevel("postcode"),
        levels.ExactMatchLevel("city"),
        levels.ElseLevel(),
    ],
)
NEAR = "damerau_levenshtein({0}_name_l, {1}_name_r) <= 2 and damerau_levenshtein({2}_name_l, {3}_name_r) <= 2"
# ForenameSurnameComparison rewards a shared surname alone, which also merges families.
NAME = comparisons.CustomComparison(
    output_column_name="name",
    comparison_levels=[
        levels.And(levels.NullLevel("first_name"), levels.NullLevel("last_name")),
        levels.ExactMatchLevel("sorted_name", term_frequency_adjustments=True),
        levels.CustomLevel(NEAR.format("first", "first", "last", "last")),
        levels.CustomLevel(NEAR.format("first", "last", "last", "first")),
        levels.CustomLevel("sorted_name_l is null or sorted_name_r is null"),
        levels.ElseLevel(),
    ],
)
SETTINGS = SettingsCreator(
    link_type="dedupe_only",
    unique_id_column_name="id",
    blocking_rules_to_generate_predictions=[
        block_on("sorted_name"),
        block_on("date_of_birth"),
        block_on("phone"),
        block_on("email"),
        block_on("address"),
        block_on("postcode", "first_name"),
        block_on("postcode", "last_name"),
    ],
    comparisons=[
        NAME,
        comparisons.DamerauLevenshteinAtThresholds("date_of_birth", 1),
        comparisons.LevenshteinAtThresholds("email", 2),
        HOUSEHOLD,
    ],
    retain_matching_columns=False,
)


def main(source, output, threads):
    connection = duckdb.connect(config={"threads": threads})
    connection.execute(CLEANED, [source])
    linker = Linker(DuckDBAPI(connection).register("people"), SETTINGS, log_level="ERROR")
    sure = [block_on("email"), block_on("sorted_name", "date_of_birth"), block_on("phone", "date_of_birth")]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.85)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e7, seed=0)
    for rule in (block_on("email"), block_on("date_of_birth")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule, estimate_without_term_frequencies=True)
    pairs = linker.inference.predict(threshold_match_probability=0.5).as_duckdbpyrelation()
    pairs.select("id_l as id, id_r as other_id, match_probability as probability").write_csv(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
