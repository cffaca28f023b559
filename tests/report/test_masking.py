import polars as pl
import pytest

from sentirule.report.masking import FILLER, distinct_names, masked, masked_texts, shown_name


@pytest.mark.parametrize(
    "contact",
    [
        *("a.b+c@mail.example.org", "jo @ example.com", "jo [at] example [dot] com"),
        *("jo\uff20example.com", "jo&#64;example.com", "jo@example punto com"),
        *("555-010-4477", "+34 600 12 34 56", "(020) 7946 0000", "0171/23/4567", "555-01-4477"),
        *("555\u2011010\u20114477", "555\u2014010\u20144477", "555\u200b010\u200b4477"),
        *("5550104477", "612 345 678", "06.12.34.56.78", "&#53;55-010-4477", "555-0104"),
    ],
)
def test_masks_keep_offsets(contact):
    text = f"Try {contact}, ok"
    hidden = masked(text)
    assert len(hidden) == len(text) and set(hidden[4:-4]) <= {"•", FILLER}
    assert masked_texts(pl.Series(["Fine", text, None])).to_list() == ["Fine", hidden, None]


@pytest.mark.parametrize(
    "text", ["Call me on 5550104", "Tel5550104477", "phone no. 20250114", "x555-010-4477"]
)
def test_a_number_given_as_a_phone_is_masked_whatever_its_form(text):
    assert not any(map(str.isdigit, masked(text)))


@pytest.mark.parametrize(
    "text",
    [
        *("On 2025-03-04 and 3/4/2025, in 1999-2005", "$1,299.99 or 1.200.000 pesos, 2 @ 9.99"),
        *(
            "from 129.99 - 149.99",
            "It was $ 12999.50",
            "Rp 1500500",
            "1 299 000 in all",
            "12345678 €",
        ),
        *(
            "model 12345678",
            "Part no. 8544771-02",
            "the KDL-40123456",
            "SM-G991 (2021)",
            "the 1234567",
        ),
        *("version 4.12.0 (20250114)", "10.0.19041.1", "ISBN 978-0-306-40615-7", "the 58090123X"),
    ],
)
def test_dates_prices_and_model_numbers_are_not_masked(text):
    assert masked(text) == text


def test_entities_are_decoded_in_place():
    text = "A 5&#34; screen &amp; it&amp;#39;s R&D<br/>&nosuch; &lt;b&gt; end"
    assert masked(text).replace(FILLER, "") == "A 5\" screen & it's R&D\n&nosuch; <b> end"
    assert masked(text).index("end") == text.index("end")


def test_names_keep_their_codes_but_not_their_contacts():
    for name in (
        "B000123456",
        "0307277674",
        "Store 1234567",
        "4.12.0 (20250114)",
        "Shop 12 3456 789",
    ):
        assert shown_name(name) == name
    for name in ("jo@example.com", "555-010-4477", "+15550104477", "Shop 555 010 4477"):
        assert shown_name(name).endswith("•" * 12)
    assert len(set(distinct_names(["jo@example.com", "al@example.com"]))) == 2


@pytest.mark.parametrize(
    "text", ["IBAN DE89370400440532013000", "card4111111111111111", "account no12345678"]
)
def test_an_account_is_no_model_number(text):
    assert not any(map(str.isdecimal, masked(text)))
