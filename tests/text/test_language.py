import pytest

from numforest import InputError
from numforest.text.language import identify, parse_languages

GERMAN = "Die Gebühren stiegen im Mai, und niemand hatte die Kunden gewarnt. "
ENGLISH = "The fees rose in May, and nobody had warned the customers. "


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Der Hund schläft."),
        ("de", "Angela Merkel besuchte Paris."),
        ("de", "DIE GEBÜHREN STIEGEN IM MAI"),
        ("de", "Guten Morgen!"),
        ("fr", "Le chat dort."),
        ("fr", "Marie Curie est ne\u0301e a\u0300 Varsovie et elle est morte en France."),
        ("es", "El perro duerme."),
        ("nl", "Dit is een test."),
        ("pl", "Kot śpi."),
        ("ru", "Компания Microsoft выпустила Windows Server Datacenter Edition."),
        ("zh", "我用 Python 和 TensorFlow 写代码。"),
        ("ja", "猫が寝ている。"),
        ("ko", "안녕하세요"),
        ("ar", "القطة نائمة"),
        ("hi", "बिल्ली सो रही है"),
        ("th", "แมวกำลังนอน"),
        ("und", "ឆ្មាកំពុងដេក"),
        ("und", "ཞི་མི་གཉིད་ལོག"),
        ("und", "Watoto wanacheza mpira kwenye uwanja wa shule kila jioni."),
    ],
)
def test_other_languages_are_found(language, text):
    assert identify(text) == language


@pytest.mark.parametrize(
    "text",
    [
        *("", "12345", "😀", "OK", "No", "x y z", "Ha, ha, ha!", "Men die.", "Die hard.", "Bob met Alice."),
        *("Rio de Janeiro", "Juan Carlos de la Vega met José María Aznar.", "Borussia Dortmund 1 Bayern 2"),
        *(
            "Escherichia coli O157:H7",
            "sudo apt-get install libxml2-dev",
            "https://example.com/de/der-die-das",
        ),
        *("He met Jean de La Fontaine.", "numpy scipy pandas matplotlib sklearn", "chmod chown grep sed awk"),
        "Ibuprofen, paracetamol, aspirin, naproxen, diclofenac, ketoprofen, celecoxib, meloxicam",
        *("α = 0.05", "10 μm", "The word 猫 means cat.", "𝐇𝐞𝐥𝐥𝐨 𝐰𝐨𝐫𝐥𝐝", "a\0b \ud800"),
    ],
)
def test_short_technical_or_name_filled_english_stays_english(text):
    assert identify(text) == "en"


def test_a_long_text_has_the_language_of_most_of_it():
    assert identify(ENGLISH * 30 + GERMAN * 300) == "de"
    assert identify(GERMAN * 30 + ENGLISH * 300) == "en"
    assert identify("1 2 3 " * 500 + GERMAN * 10) == "de"


def test_a_setting_names_one_language_or_two():
    assert parse_languages("DE") == ("de", "de")
    assert parse_languages("en-GB, pt_BR") == ("en", "pt")
    for wrong in ("", "German", "en,de,fr", "en,"):
        with pytest.raises(InputError, match="such as de"):
            parse_languages(wrong)
