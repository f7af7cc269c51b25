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

_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {
    **{word: str(n) for n, word in enumerate(f"{_UNITS} sixteen seventeen eighteen nineteen".split())},
    **{word: str(n) for n, word in enumerate(_ORDINALS.split(), 1)},
    **{word: str(10 * n) for n, word in enumerate(_TENS.split(), 2)},
    **{word: word for word in ("half", "dozen", "hundred", "thousand", "million", "billion", "trillion")},
}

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
