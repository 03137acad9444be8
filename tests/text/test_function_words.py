"""Stop lists hold function words only. The texts are model-written."""

import pytest

import likewise
from likewise import Collection, compare
from likewise.text import counter
from likewise.text.languages import function_words

NEGATIONS = {
    "arabic": "لا لم لن ليس ليست ما غير",
    "catalan": "no ni sense mai cap res ningú",
    "chinese": "不 没 没有 无 非 未 别",
    "czech": "ne ani bez beze není nejsou nejsem",
    "danish": "ikke ej nej ingen intet aldrig uden",
    "dutch": "niet geen nee nooit niets niemand nergens",
    "english": "no not never nothing without neither nor",
    "finnish": "ei en et emme ette eivät eikä",
    "french": "ne n pas non ni sans jamais",
    "german": "nicht nichts nein kein keine keinem keinen",
    "greek": "δεν δε μη μην όχι χωρίς ούτε",
    "hebrew": "לא אין בלי ללא אל אינו אינה",
    "hindi": "न ना नहीं नहिं मत बिना",
    "hungarian": "nem ne sem se nincs nincsen nélkül",
    "indonesian": "tidak tak bukan belum tanpa jangan tiada",
    "italian": "non no né senza mai nessuno nessun",
    "japanese": "ない ません ず なし",
    "korean": "안 못 아니 아니다 아니라 아니오 않다",
    "norwegian": "ikke ikkje nei ingen ingi inkje intet",
    "persian": "نه نیست نیستند نیستم نیستیم بدون بی",
    "polish": "nie ani bez nigdy nic nikt żaden",
    "portuguese": "não nem sem nunca jamais nada nenhum",
    "romanian": "nu nici fără fara niciodată nimic nimeni",
    "russian": "не нет ни без никогда ничего ничто",
    "spanish": "no ni sin nunca jamás nada nadie",
    "swedish": "inte icke ej nej ingen inget inga",
    "turkish": "değil yok hiç hayır asla olmadan",
    "ukrainian": "не ні ані без немає нема ніколи",
    "vietnamese": "không chẳng chưa chả đừng",
}


@pytest.mark.parametrize("language", NEGATIONS)
def test_no_negation_is_listed(language):
    listed = function_words(language)
    assert len(listed) > 50 and not set(listed) & set(NEGATIONS[language].split())


def test_the_language_need_not_be_given():
    assert compare("Necesito un trabajo nuevo", "Necesito un tiempo bueno") < 0.6


@pytest.mark.parametrize(
    ("a", "b", "language"),
    [
        ("Je cherche un nouveau travail", "Je cherche une bonne voiture", "fr"),
        ("Cerco un nuovo lavoro", "Cerco una grande casa", "it"),
        ("Preciso de um novo trabalho", "Preciso de um bom tempo", "pt"),
        ("Мне нужна новая работа", "Мне нужна хорошая жизнь", "ru"),
        ("Jag vill köpa en stor dag", "Jag vill köpa två små år", "sv"),
        ("أريد زيارة اليوم", "أريد مليون سنة", "ar"),
        ("Kırk beş lira", "Doksan iki lira", "tr"),
    ],
)
def test_common_nouns_adjectives_and_numerals_count(a, b, language):
    assert compare(a, b, language=language) < 0.6
    assert compare(a, b, language=language, stop_words=language) < 0.6


@pytest.mark.parametrize(
    ("a", "b", "language"),
    [
        ("Ο σκύλος είναι στον κήπο", "Ο καφές είναι στον πάγκο", "el"),
        ("El perro está en el jardín", "El libro está en el coche", "es"),
        ("Şu kedi çok güzel değil mi", "Şu ev çok eski mi", "tr"),
    ],
)
def test_function_words_do_not_make_texts_alike(a, b, language):
    assert compare(a, b, language=language) < 0.1


@pytest.mark.parametrize(
    ("a", "b", "language"),
    [("Quiero comer", "Quiero parar", "es"), ("coal mining", "coal canning", "en"), ("neue Ware", "neue Seite", "de")],
)
def test_a_word_with_the_stem_of_a_function_word_counts(a, b, language):
    assert compare(a, b, language=language) == pytest.approx(0.5)


def test_an_index_is_counted_again_when_its_list_changes(monkeypatch, tmp_path):
    texts, options = ["un trabajo nuevo", "el trabajo viejo", "un coche"], {"language": "es", "stop_words": "es"}
    with monkeypatch.context() as patch:
        patch.setattr(counter, "stop_list", lambda name: ("un", "el", "trabajo"))
        Collection(texts, **options).save(tmp_path / "old.likewise")
    scores = likewise.open(tmp_path / "old.likewise").matrix()
    assert scores[0, 1] > 0 and (scores == Collection(texts, **options).matrix()).all()
