"""The rules, through an Aligner. The sentences are model-written, and their flags model-labelled."""

import random

import pint
import pytest

from numforest import Aligner
from numforest.changes.flags import find_differences
from numforest.changes.flags.difference import Proof
from numforest.text import units
from numforest.text.quantities import find_quantities

CASES = """
number | It was -5 degrees. | It was 5 degrees.
number | Profit was −3.2%. | Profit was 3.2%.
number | The fine was $5 million. | The fine was €5 million.
number | Revenue was $5m. | Revenue was $5bn.
number | Take 5 mg every day. | Take 5 g every day.
number | Hold it for 48 hours. | Hold it for 48 days.
number | Two killers escaped. | A killer escaped.
number | Reply within 30 days. | Reply within a month.
number | It ran on 01/02/2024. | It ran on 02/01/2024.
number | It is 20 °C outside. | It is 20 °F outside.
number | See section 1.10 below. | See section 1.1 below.
number | It holds 5 GB. | It holds 5 MB.
number | The limit is 60 mph. | The limit is 60 km/h.
number | Doors open at 9 am. | Doors open at 9 pm.
number | Quote 12345678901234567 to us. | Quote 12345678901234568 to us.
- | Twenty-five people came. | 25 people came.
- | Half of the voters in the U.S. agreed. | 50% of the voters in the United States agreed.
- | It starts at 3 pm on Jan. 5. | It starts at 15:00 on January 5.
- | The train leaves at 12h55. | The train leaves at 12:55.
number | The train leaves at 12h55. | The train leaves at 12:45.
- | It starts at 3 P.M on Monday. | It starts at 15:00 on Monday.
- | It ran on 2024-01-05. | It ran on January 5, 2024.
- | It ran on 3/4/2024. | It ran on 3 April 2024.
- | The term is 12 months. | The term is one year.
- | Take 500 mg twice a day. | Take 0.5 g two times a day.
- | It is minus 5 degrees. | It is -5 degrees.
- | Pages 5-10 are missing. | Pages 5 to 10 are missing.
- | Two thirds agreed. | 2/3 agreed.
- | It lasted two and a half hours. | It lasted 2.5 hours.
- | They raised two hundred thousand pounds. | They raised £200,000.
- | It was founded in nineteen ninety. | It was founded in 1990.
- | The limit is 60 mph. | The limit is 60 miles per hour.
- | It thrived in the 1990s. | It thrived in the 90s.
- | She has one son. | She has a son.
- | Bring these: 1. a hat, 2. a map. | Bring these: 2. a hat, 3. a map.
- | Do not share it with any third party. | Do not share it with anyone.
name | She flew to Lisbon. | She flew to Porto.
name | It ran on 5 March. | It ran on 5 April.
- | The office is in Zürich. | The office is in Zurich.
- | Two Australian men left. | Two Australians left.
- | We asked Dr. Smith. | We asked Doctor Smith.
negation | Anna did not sign, but Ben did. | Anna did sign, but Ben did not.
negation | He did not say that she was guilty. | He said that she was not guilty.
negation | The drug is safe for children. | The drug is unsafe for children.
- | I don't have any money. | I have no money.
negation | The firm has paid the fine. | The firm has yet to pay the fine.
negation | The fee is not due. | Yet the fee is due.
- | It has not been proved. | It has yet to be proved.
- | She did not attend. | She was absent.
- | The result is not certain. | The result is unclear.
- | I hope he will stay. | I hope he can stay.
- | Shall we go? | Should we go?
- | It grew over the past 10 years. | It grew over the past decade.
- | We will be able to pay. | We can pay.
- | They left this afternoon.1 | They left this afternoon.
- | it began in may , 2000 | it began in may 2000
- | He is not happy. | He is unhappy.
- | It is not only fast but cheap. | It is fast and cheap.
modal | The tenant shall pay the fee. | The tenant may pay the fee.
modal | Staff are allowed to leave. | Staff are required to leave.
modal | You need not pay. | You must not pay.
- | The tenant shall pay the fee. | The tenant must pay the fee.
- | You cannot enter. | You must not enter.
quantifier | All of the passengers survived. | Some of the passengers survived.
quantifier | At least 5 people came. | At most 5 people came.
- | Every guest left. | Each guest left.
swap | Prices rose from 5 to 10 dollars. | Prices rose from 10 to 5 dollars.
swap | Flights from New York to Florida. | Flights from Florida to New York.
swap | The tenant must pay the landlord. | The landlord must pay the tenant.
swap | The seller pays the buyer and the buyer pays us. | The buyer pays the seller and the buyer pays us.
swap | The dog bit the man. | The dog was bitten by the man.
swap | The fox ate the hen. | The fox was eaten by the hen.
swap | The van carries the boat. | The van is carried by the boat.
swap | He called her. | She called him.
- | The cat chased the mouse. | The mouse was chased by the cat.
- | They are protected by the law. | They enjoy protection under the law.
- | Anna and Ben signed the lease. | Ben and Anna signed the lease.
- | Bank of America sued Bank of China. | Bank of China was sued by Bank of America.
- | In Paris we met on Monday. | On Monday we met in Paris.
- | We fixed the roof of the shed. | We fixed the shed's roof.
"""


@pytest.fixture(scope="module", params=["default", "lexical"])
def aligner(request):
    return Aligner(request.param, threads=1)


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_flags(aligner, case):
    expected, source, target = case.split(" | ")
    changes = aligner.align(source, target).changes
    assert {flag for change in changes for flag in change.flags} == set(expected.split()) - {"-"}


@pytest.mark.parametrize(
    ("source", "target", "proof"),
    [
        ("Pay 30 euros.", "Pay 60 euros.", Proof.CONTRADICTION),
        ("About 30 people came.", "About 32 people came.", Proof.NOT_SAME),
        ("It cost 28.71 euros.", "It cost 28.7 euros.", Proof.NOT_SAME),
        ("She left in 2019.", "She left.", Proof.NOT_SAME),
        ("She left.", "She never left.", Proof.CONTRADICTION),
        ('She said "we will stay".', 'She said "no, we will stay".', Proof.NOTHING),
        ("She joined two goats who don't seem eager.", "She joined two goats.", Proof.NOTHING),
        ("The boy's name was not given, but the boy is well.", "The boy is well.", Proof.NOTHING),
    ],
)
def test_what_a_rule_proves(aligner, source, target, proof):
    assert [difference.proof for difference in find_differences(aligner.align(source, target))] == [proof]


@pytest.mark.parametrize(
    ("text", "language", "value"),
    [
        ("1.500 Leute", "de", 1500),
        ("1,500 Liter", "de", 1.5),
        ("1,500 people", "en", 1500),
        ("1\u202f500,25 litres", "fr", 1500.25),
        ("12,34,567 rupees", "en", 1234567),
        ("١٠٠٠ كتاب", "ar", 1000),
        ("٣٫٥", "ar", 3.5),
        ("有150万人", "zh", 1_500_000),
        ("1.2.3", "en", "1.2.3"),
    ],
)
def test_digits_of_any_script(text, language, value):
    assert [quantity.value for quantity in find_quantities(text, language)] == [value]


def test_no_jumble_of_number_like_tokens_fails():
    parts = (
        "- − $ € % / . , : ' s 0 1 5 00 007 12 1.5 1,000 3:30 25:61 1/0 0/0 1e9 ٣ ² ½ 万 999999999999999999 "
        "pm a half and hundred point third thirds two one nan inf mg km per ° C May 31/31/2020 "
        "2020-13-45 not by was the"
    ).split()
    rng, aligner = random.Random(0), Aligner("lexical", threads=1)

    def jumble():
        return "".join(rng.choice(parts) + rng.choice(["", " ", " "]) for _ in range(rng.randint(1, 7)))

    for alignment in aligner.align_many((jumble(), jumble()) for _ in range(1500)):
        for side in ("source", "target"):
            spans = filter(None, (getattr(change, side) for change in alignment.changes))
            assert sum(span.length for span in spans) == len(getattr(alignment, side).tokens)


def test_pint_is_asked_about_all_of_its_units_and_few_other_words():
    registry = pint.UnitRegistry()
    names = [name for name in dir(registry) if name.isalpha() and name[0] != "Δ" and name in registry]
    assert len(names) > 300
    for name in (
        f"{prefix}{name}{ending}"
        for name in names
        for prefix in ("", "k", "µ", "milli")
        for ending in ("", "s")
    ):
        assert units._may_be_defined(name), name
    assert not any(map(units._spellings, ["people", "killers", "Countries", "cats/dogs"]))
