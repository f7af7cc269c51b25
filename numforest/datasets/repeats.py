"""Pairs that repeat words across clauses, names and list items, with parts exchanged.

A seeded script builds them from model-written words and frames, so their word links are known exactly.
"""

from collections.abc import Callable, Sequence
from random import Random

from numforest.datasets.word_corpora import WordPair

PAIRS_OF_A_KIND = 100

_ACTORS = "cat dog tenant landlord buyer seller nurse doctor teacher pupil driver guard author editor".split()
_DEEDS = {
    "saw": "noticed",
    "paid": "repaid",
    "called": "phoned",
    "helped": "assisted",
    "followed": "trailed",
    "blamed": "faulted",
    "warned": "alerted",
}
_JOINS = ["and", "but", ", and", ", while", ";", "because", ". Then"]
_CIRCUMSTANCES = ["on Monday", "on Friday", "in the morning", "in the evening", "at the door", "at the gate"]
_NAME_FRAMES = {
    "Bank of {}": "America China England Japan Canada Ireland",
    "the University of {}": "Oslo Leeds Texas Lagos Sydney Toronto",
    "the Department of {}": "Health Energy Justice Labor Education",
    "{} Holdings Ltd": "Acme Borealis Corvid Dunmore Eastgate",
    "New {}": "York Jersey Mexico Zealand Hampshire",
    "{} Smith": "John Mary Peter Alice Omar",
    "Maria {}": "Lopez Rossi Novak Berg Costa",
    "{}": "Acme Borealis Corvid Dunmore Eastgate Fenwick",
}
_DEALINGS = "sued thanked hired criticised visited challenged backed acquired".split()
_ENDINGS = ["", "in March", "last year", "over the contract"]
_LIST_FRAMES = ["We ordered", "The shop sells", "The report lists", "She packed"]
_QUALITIES = "red green large small old new cheap".split()
_GOODS = "apples pears boxes chairs lamps shirts".split()

# A sentence as parts. The parts that both sides have, under one name, are linked word by word.
Parts = list[tuple[str, str]]


def repeats_corpus(split: str) -> dict[str, list[WordPair]]:
    """Return the pairs of each kind. Commas and stops have no links, since nothing says which is which."""
    kinds: dict[str, Callable[[Random], tuple[Parts, Parts]]] = {
        "clauses": _clauses,
        "names": _names,
        "lists": _lists,
    }
    return {
        kind: [
            _linked(f"{kind}:{number}", *make(Random(f"{split} {kind} {number}")))
            for number in range(PAIRS_OF_A_KIND)
        ]
        for kind, make in kinds.items()
    }


def _clauses(random: Random) -> tuple[Parts, Parts]:
    """Exchange two clauses with the same actors. One of the verbs may be reworded as well."""
    first, second, third = random.sample(_ACTORS, 3)
    deed = random.choice(list(_DEEDS))
    roles = [
        (first, second),
        random.choice([(second, first), (first, third), (third, second), (second, third)]),
    ]
    circumstances = random.sample(_CIRCUMSTANCES, 2) if random.random() < 0.4 else ["", ""]
    clauses = [
        f"the {who} {deed} the {whom} {when}" for (who, whom), when in zip(roles, circumstances, strict=True)
    ]
    reworded = clauses[0].replace(deed, _DEEDS[deed]) if random.random() < 0.3 else clauses[0]
    join = "join", random.choice(_JOINS)
    return [("a", clauses[0]), join, ("b", clauses[1])], [("b", clauses[1]), join, ("a", reworded)]


def _names(random: Random) -> tuple[Parts, Parts]:
    """Exchange two names that share words, with or without turning the sentence into a passive."""
    frame, fillers = random.choice(list(_NAME_FRAMES.items()))
    a, b = zip("ab", map(frame.format, random.sample(fillers.split(), 2)), strict=True)
    verb, ending = ("verb", random.choice(_DEALINGS)), ("ending", random.choice(_ENDINGS))
    middle = [("auxiliary", "was"), verb, ("agent", "by")] if random.random() < 0.5 else [verb]
    return [a, verb, b, ending], [b, *middle, a, ending]


def _lists(random: Random) -> tuple[Parts, Parts]:
    """Reorder two to four items, each of which shares a word with another."""
    qualities, goods = random.sample(_QUALITIES, 2), random.sample(_GOODS, 2)
    stock = [f"{quality} {good}" for quality in qualities for good in goods]
    items = random.choice([stock[:2], stock[::2], random.sample(stock, 3), random.sample(stock, 4)])
    if random.random() < 0.4:
        items = [f"{random.choice(['two', 'ten'])} {item}" for item in items]
    reordered = items
    while reordered == items:
        reordered = random.sample(items, len(items))
    opening = "opening", random.choice(_LIST_FRAMES)
    return [opening, *_listed(items)], [opening, *_listed(reordered)]


def _listed(items: Sequence[str]) -> Parts:
    joins = ["", *[","] * (len(items) - 2), "and"]
    return [part for join, item in zip(joins, items, strict=True) for part in ((join, join), (item, item))]


def _linked(name: str, *sides: Parts) -> WordPair:
    tokens, places = [], []
    for parts in sides:
        words = [((part, rank), word) for part, text in parts for rank, word in enumerate(text.split())]
        text = [word for _, word in words]
        tokens.append([text[0][0].upper() + text[0][1:], *text[1:], "."])
        places.append({key: place for place, (key, word) in enumerate(words) if word.isalpha()})
    links = frozenset((place, places[1][key]) for key, place in places[0].items() if key in places[1])
    return WordPair(name, tokens[0], tokens[1], links, frozenset())
