"""Bytes become the text that was written, or are refused by their line."""

import pytest

import likewise
from likewise.io.read.sources import read_table
from likewise.settings import Settings

NAMES = {
    "cp1251": ["Москва столица России", "Иванов Пётр Сергеевич", "Чайник электрический белый"],
    "cp932": ["東京都立図書館です", "大阪市の公園です", "コーヒーメーカーの注文"],
    "gb18030": ["北京市图书馆", "上海的公园很大", "订单已经送达"],
    "cp949": ["서울특별시 도서관", "부산은 항구 도시다", "주문이 도착했습니다"],
    "big5": ["台北市立圖書館", "高雄的公園很大", "訂單已經送達"],
    "cp1253": ["Αθήνα πρωτεύουσα", "Γιώργος Παπαδόπουλος", "Ηλεκτρικός βραστήρας"],
    "cp1255": ["ספריית תל אביב", "ירושלים עיר גדולה", "ההזמנה הגיעה"],
    "cp1256": ["مكتبة القاهرة", "الرياض مدينة كبيرة", "وصل الطلب اليوم"],
    "cp874": ["กรุงเทพมหานครเป็นเมืองหลวง", "ห้องสมุดเปิดทุกวัน", "ได้รับสินค้าแล้ว"],
    "cp1257": ["Užsakymas jau išsiųstas", "Knygų lentyna yra tuščia", "Prašome įrašyti savo pavardę"],
    "euc_jp": ["東京都立図書館です", "大阪市の公園です", "コーヒーメーカーの注文"],
    "iso2022_jp": ["東京都立図書館です", "大阪市の公園です", "コーヒーメーカーの注文"],
    "koi8_r": ["Москва столица России", "Иванов Пётр Сергеевич", "Чайник электрический белый"],
    "cp866": ["Москва столица России", "Иванов Пётр Сергеевич", "Чайник электрический белый"],
    "iso8859_2": ["Zamówienie zostało wysłane", "Książka jest już dostępna", "Proszę podać swoje imię"],
    "mac_roman": ["Crème brûlée à la vanille", "Théâtre de la cité", "Société générale des forêts"],
    "cp1250": ["Zamówienie zostało wysłane", "Książka jest już dostępna", "Proszę podać swoje imię"],
}


def texts(path, **options):
    return read_table(path, Settings.of(options))["text"].to_list()


def table(cells):
    return "id,text\n" + "".join(f"{n},{cell}\n" for n, cell in enumerate(cells))


@pytest.mark.slow
@pytest.mark.parametrize("encoding", NAMES)
def test_code_pages_are_read(write, tmp_path, encoding):
    names = NAMES[encoding]
    assert texts(write("a.csv", table(names).encode(encoding))) == names
    late = ["plain words"] * 3000 + names * 5
    assert texts(write("b.csv", table(late).encode(encoding))) == late
    write("folder/a.txt", " ".join(names).encode(encoding))
    assert texts(tmp_path / "folder") == [" ".join(names)]


@pytest.mark.parametrize(
    "word",
    [
        "Café",
        "España",
        "£5",
        "€5",
        "it’s",
        "naïve",
        "Straße",
        "25°C",
        "µm",
        "caffè è pronto",
        "België",
        "© 2020",
        "a\xa0b",
    ],
)
@pytest.mark.parametrize("rows", [1, 200])
def test_western_text_stays_western(write, word, rows):
    assert texts(write("a.csv", table([word] * rows).encode("cp1252"))) == [word] * rows


@pytest.mark.parametrize("line", [2, 100, 2001])
@pytest.mark.parametrize("name", ["Café Müller", "Москва", "東京"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_a_stray_byte_in_utf8_is_refused_by_its_line(write, line, name, end):
    lines = table([name] * 2000).encode().splitlines()
    lines[line - 1] += b"\x92"
    with pytest.raises(likewise.LikewiseError, match=f"Line {line} of .* is not utf-8"):
        texts(write("a.csv", end.join(lines)))


def test_the_encoding_that_failed_is_not_advised(write):
    with pytest.raises(likewise.LikewiseError, match="Line 3 ") as refusal:
        texts(write("a.csv", b"text\na\nb\x81\n"), encoding="cp1252")
    assert str(refusal.value).count("cp1252") == 1
