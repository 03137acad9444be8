"""`serve --match` reads each table with its half of an option that is LEFT=RIGHT."""

import httpx
import pytest
from openpyxl import Workbook

pytestmark = pytest.mark.slow


def test_each_table_is_read_from_its_own_sheet(serve, tmp_path):
    book, path = Workbook(), tmp_path / "book.xlsx"
    sheets = {"old": [("x", "Zenith Bakery")], "A": [("a", "Acme Ltd"), ("b", "Bolt Inc")]}
    for name, rows in (sheets | {"B": [("c", "Bolt Inc"), ("d", "Acme Ltd")]}).items():
        sheet = book.create_sheet(name)
        for row in [("id", "name"), *rows]:
            sheet.append(row)
    book.save(path)
    address = serve(path, "--match", path, "--sheet", "A=B", "--decisions", tmp_path / "answers.csv")
    found = httpx.get(address + "/api/match?min_score=0.9", timeout=120).json()["results"]
    assert [(row["id"], row["other_id"]) for row in found] == [("a", "d"), ("b", "c")]
    assert httpx.post(address + "/api/review", json={}, timeout=120).json()["command"].endswith(" --sheet A=B")
