"""Every list of English words that the package uses. All are in lower case."""

import re

NEGATIONS = re.compile(r"no|not|never|none|nobody|nothing|nowhere|neither|nor|cannot|without|\w*n['’]t")

# What follows the apostrophe in the clitics that treebanks write as tokens, `n't` aside.
CLITIC_ENDINGS = ("s", "re", "ve", "ll", "d", "m")
AUXILIARY_LEMMAS = ("be", "have", "do")
HEDGE_LEMMAS = (
    "may might could would will should must if whether plan want hope expect allege deny refuse fail try "
    "propose possible"
).split()
REPORTING_LEMMAS = ("say", "tell", "accord", "report")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _classes(**members: str) -> dict[str, str]:
    """Map each of the comma-separated phrases to the name of its class."""
    return {phrase.strip(): name for name, phrases in members.items() for phrase in phrases.split(",")}


# Function words

ARTICLES = _words("a an the")
# Words that a sentence gains and loses as it is rebuilt, with no change of meaning.
GLUE_WORDS = ARTICLES | _words("of 's that which who has have do does")
DETERMINERS = ARTICLES | _words("this these those his her its their our your my")
SUBJECT_PRONOUNS = {"me": "i", "him": "he", "her": "she", "us": "we", "them": "they"}
PRONOUNS = _words("i you he she it we they me him us them there")
PREPOSITIONS = _words(
    "about above across after against along among around as at before behind below beside between beyond "
    "by despite during for from in inside into near of off on onto outside over per since than through "
    "throughout to toward towards under until upon via with within without"
)
COORDINATORS = _words("and or nor & plus versus vs v")
CLAUSE_OPENERS = _words(
    "and or but that which who whom whose where when while whereas if unless because although though "
    "whether so"
)
PASSIVE_AUXILIARIES = _words("be am is are was were been being get gets got 's 're")
AUXILIARIES = PASSIVE_AUXILIARIES | _words(
    "do does did have has had 've 'd 'll 'm will would shall should can could may might must ca wo sha"
)
FOCUS_ADVERBS = _words(
    "also even ever yet still then now just already again however too very really any longer"
)
FUNCTION_WORDS = (
    DETERMINERS | PRONOUNS | PREPOSITIONS | COORDINATORS | CLAUSE_OPENERS | AUXILIARIES | FOCUS_ADVERBS
)
# With a capital and before a word in lower case, these open a sentence. Contracts write "You" anywhere.
SENTENCE_OPENERS = _words("the this these it we they there everyone anyone all each if please")
# "A married B" says the same as "B married A".
SYMMETRIC_WORDS = _words(
    "married marries marry met meets meet equals equal resembles borders aka alias said says together well "
    "along alongside"
)
NAMING_WORDS = _words("known called named")  # symmetric in "A is called B", but not in "A called B"

# Negation

NEGATING_WORDS = _words(
    "fail fails failed failing lack lacks lacked lacking refuse refuses refused refusing deny denies denied "
    "unable absence absent free hardly barely scarcely rarely seldom few little avoid prevent prohibited "
    "forbidden instead rather against"
)
NEGATING_PREFIXES = ("un", "in", "im", "il", "ir", "non", "dis")
NOT_NEGATED_BY_PREFIX = _words(
    "invaluable inflammable income inside into input intake inform import impress impart impose improve "
    "instead indeed infamous inhabit inland inborn incorporate invest install intend until unless display "
    "discover indoor"
)
NOT_NEGATING = frozenset(
    "not only,not just,not until,not long,no doubt,no matter,or not,nothing but,none other".split(",")
)

# Modals and quantifiers: phrases of one class say the same.

MODALS = _classes(
    obligation="must, shall, have to, has to, had to, need to, needs to, required to, obliged to",
    exemption="need not, need n't",
    advice="should, ought to",
    possibility="may, might, can, cannot, ca, could, allowed to, permitted to, able to, entitled to",
    future="will, wo, 'll, would, going to",
)
# Modals whose mere loss changes what is claimed or owed.
WEIGHTY_MODALS = _words("may might must should")
HOPING_WORDS = _words("hope hopes hoped hoping wish wishes wished")
QUANTIFIERS = _classes(
    all="all, every, each, any, always, everyone, everybody, everything, anyone, anybody, anything, both",
    most="most, majority, usually, mostly",
    many="many, much, numerous, often, frequently, a lot, lots",
    some="some, several, a few, a number of, sometimes, occasionally, someone, somebody, something",
    few="few, rarely, seldom, minority",
    above="at least, more than, no less than, no fewer than, not less than, minimum",
    below="at most, less than, fewer than, up to, no more than, not more than, maximum",
)

# Numbers. text2num reads the ordinary number words.

SCALES = {
    "dozen": 12,
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
SHORT_SCALES = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
# Words that often name a number without stating one.
VAGUE_NUMBERS = {
    **{"half": 0.5, "quarter": 0.25, "single": 1, "once": 1, "both": 2, "pair": 2, "couple": 2},
    **{"twice": 2, "double": 2, "triple": 3},
}
FRACTIONS = {"half": 2, "halves": 2, "quarter": 4, "quarters": 4}
MINUS_WORDS = _words("minus negative")
APPROXIMATORS = _words("about around approximately nearly almost roughly some over under than least most to")
PERIODS = _words("second minute hour day week fortnight month year")
YEARS_IN = {"decade": 10, "century": 100}
CLOCK_WORDS = {"noon": 12, "midday": 12, "midnight": 0}
# After these, 1.10 is a label that differs from 1.1.
LABELLING_WORDS = _words("section sections version clause article chapter paragraph rule § v")
CURRENCIES = _classes(
    dollar="$, dollar, dollars, usd",
    euro="€, euro, euros, eur",
    pound="£, pound, pounds, gbp, sterling",
    yen="¥, yen, jpy, yuan, rmb, cny",
    rupee="₹, rupee, rupees, inr",
    franc="franc, francs, chf",
    cent="¢, cent, cents",
)
PERCENT_WORDS = _words("% ٪ ％ percent pct")
TEMPERATURES = _classes(degC="c, celsius, centigrade", degF="f, fahrenheit")
# Ordinary words that are also names of months, days or units.
NOT_DATES = _words("may march mar dec sat sun wed jan sep")
UNIT_NICKNAMES = {"kilo": "kg", "kilos": "kg", "kph": "km/h", "decades": "decayear"}
NOT_UNITS = _words(
    "point points hand hands bit bits link links unit units count counts turn turns case cases pm am"
)
NAME_ENDINGS = ("s", "n", "ns", "an", "ans", "ian", "ians", "ese", "i", "is")  # as in Australia, Australians

# Questions

_WHEN = "when|(what|which) (year|date|day)"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sept?|oct|nov|dec)(\.|r?uary|ch|il|e|y|ust|[eo]m?ber)?"
# What a question asks for: its wording, the class of word that answers it, and the lemma before that word.
QUESTIONS = {
    "a time": (_WHEN, "number", ".*"),
    "a date": (_WHEN, "number", f"in|on|since|of|until|from|,|{_MONTH}"),
    "an amount": ("how (many|much|long|old|far|often|fast|large|big|tall|high)", "number", ".*"),
    "a name": ("who|whom|whose|name", "proper noun", ".*"),
    "a place": ("where|(what|which) (country|city|state|town)", "proper noun", "in|at|from|near|to|of"),
}
