"""Examples varied at random, so that the model meets text unlike its corpora."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from random import Random

from numforest.datasets.treebanks import Tree, without
from numforest.text.spans import Span
from numforest.training.examples import Pair

Word = tuple[int | None, str]  # its place in the original, if it has one, and its text


def vary_tree(tree: Tree, other: Tree, random: Random) -> Tree:
    """Write a sentence as people also do: run on, unpunctuated, with hyphens unsplit, in lower case."""
    n = len(tree.tokens)
    if random.random() < 0.03 and tree.tags[-1] == "." and n + len(other.tokens) < 60:
        shifted = {Span(start + n, end + n): chain for (start, end), chain in other.phrases.items()}
        phrases = tree.phrases | shifted | {Span(0, n + len(other.tokens)): "ROOT"}
        tree = Tree(tree.tokens + other.tokens, tree.tags + other.tags, phrases)
    elif random.random() < 0.08 and n > 3 and tree.tags[-1] == ".":
        tree = without(tree, {n - 1})
    if "HYPH" in tree.tags[1:-1] and random.random() < 0.3:
        tree = _unsplit(tree, tree.tags.index("HYPH", 1))
    if random.random() < 0.15:
        tree = tree._replace(tokens=[token.lower() for token in tree.tokens])
    return tree


def _unsplit(tree: Tree, hyphen: int) -> Tree:
    """Make one token of a hyphen and its two neighbours, unless a phrase crosses them."""
    first, after = hyphen - 1, hyphen + 2
    if any(first < start < after < end or start < first < end < after for start, end in tree.phrases):
        return tree
    tokens = [*tree.tokens[: hyphen + 1], "".join(tree.tokens[first:after]), *tree.tokens[after:]]
    phrases = {
        span: chain
        for span, chain in tree.phrases.items()
        if not Span(first, after).holds(span) or span.length == len(tokens)
    }
    return without(Tree(tokens, tree.tags, phrases), {first, hyphen})


def vary_pair(pair: Pair, random: Random) -> Pair:
    """Vary the order, the case and the full stops, so that none tells which corpus a pair is from."""
    have_stops = all(len(side) > 1 and side[-1] == "." for side in (pair.source, pair.target))
    if random.random() < 0.1 and have_stops and not pair.groups:
        n, m = len(pair.source) - 1, len(pair.target) - 1
        links = pair.links and frozenset((i, j) for i, j in pair.links if i < n and j < m)
        pair = pair._replace(source=pair.source[:n], target=pair.target[:m], links=links)
    chance = random.random()
    if chance < 0.3:
        pair = pair._replace(source=[t.lower() for t in pair.source], target=[t.lower() for t in pair.target])
    elif chance < 0.6:
        source, target = (
            [side[0][:1].upper() + side[0][1:], *side[1:]] for side in (pair.source, pair.target)
        )
        pair = pair._replace(source=source, target=target)
    return pair.swapped() if random.random() < 0.5 else pair


def unrelated(first: Sequence[str], second: Sequence[str]) -> Pair:
    return Pair(list(first), list(second), links=frozenset())


def side_by_side(pairs: Sequence[Pair], random: Random) -> Pair:
    """Join linked pairs into two short texts, in which sentences may move or lack their partner."""
    starts: list[dict[int, int]] = [{}, {}]
    texts: list[list[str]] = [[], []]
    for side in (0, 1):
        order = [k for k in range(len(pairs)) if k == 0 or random.random() < 0.7]
        random.shuffle(order)
        for k in order:
            starts[side][k] = len(texts[side])
            texts[side] += pairs[k].target if side else pairs[k].source
    both = starts[0].keys() & starts[1].keys()
    links = frozenset((starts[0][k] + i, starts[1][k] + j) for k in both for i, j in pairs[k].links or ())
    return Pair(texts[0], texts[1], links)


def revised(tree: Tree, other: Tree, random: Random) -> Pair:
    """Pair a sentence with a revision: phrases swapped, cut, moved or taken from `other`, and a typo."""
    words: list[Word] = list(enumerate(tree.tokens))
    if random.random() < 0.1:  # Repeats, which only their order tells apart.
        tokens = tree.tokens[: random.randint(1, 6)] * random.randint(2, 12) + tree.tokens[6:9]
        return Pair(tokens, tokens, frozenset((k, k) for k in range(len(tokens))))
    # Articles must follow their nouns, in a sentence or a fragment.
    if (alike := _noun_phrases_alike(tree)) and random.random() < 0.8:
        first, second = random.choice(alike)
        swapped = words[slice(*second)] + words[first.end : second.start] + words[slice(*first)]
        if random.random() < 0.6:
            return _linked_by_origin(tree, first.joined(second), swapped)
        words[first.start : second.end] = swapped
    elif (span := _any_modifier(tree, random)) and random.random() < 0.7:
        cut, words = words[span.start : span.end], words[: span.start] + words[span.end :]
        if random.random() < 0.4:
            words = [*cut, (None, ","), *words] if span.start else words + cut
    if (span := _any_modifier(other, random)) and random.random() < 0.4:
        words[-1:-1] = [(None, token) for token in other.tokens[span.start : span.end]]
    origin, word = words[k := random.randrange(len(words))]
    words[k] = origin, _misspelled(word, random)
    return _linked_by_origin(tree, Span(0, len(tree.tokens)), words)


def _noun_phrases_alike(tree: Tree) -> list[tuple[Span, Span]]:
    """Return the pairs of short noun phrases that begin with the same word."""
    nouns = [span for span, chain in tree.phrases.items() if chain == "NP" and 1 < span.length <= 4]
    return [
        (first, second)
        for first, second in combinations(sorted(nouns), 2)
        if first.end <= second.start and tree.tokens[first.start].lower() == tree.tokens[second.start].lower()
    ]


def _any_modifier(tree: Tree, random: Random) -> Span | None:
    spans = [
        span
        for span, chain in tree.phrases.items()
        if chain.startswith(("PP", "SBAR", "ADVP", "PRN")) and 2 * span.length <= len(tree.tokens)
    ]
    return random.choice(spans) if spans else None


def _misspelled(word: str, random: Random) -> str:
    if len(word) <= 4 or not word.isalpha():
        return word
    at = random.randrange(1, len(word) - 2)
    return word[:at] + word[at + 1] + random.choice([word[at], ""]) + word[at + 2 :]


def _linked_by_origin(tree: Tree, original: Span, words: list[Word]) -> Pair:
    links = frozenset((i - original.start, j) for j, (i, _) in enumerate(words) if i is not None)
    return Pair(tree.tokens[original.start : original.end], [word for _, word in words], links)


def synonyms(pairs: Iterable[Pair]) -> dict[str, list[str]]:
    """Collect the different long words that gold links join one to one, more than once."""
    counts: Counter[tuple[str, str]] = Counter()
    for pair in pairs:
        links = pair.links or frozenset()
        sources, targets = Counter(i for i, _ in links), Counter(j for _, j in links)
        for i, j in links:
            words = pair.source[i].lower(), pair.target[j].lower()
            if sources[i] == targets[j] == 1 and all(word.isalpha() and len(word) > 3 for word in words):
                counts.update([words, words[::-1]])
    found: dict[str, list[str]] = {}
    for (word, other), count in sorted(counts.items()):
        if count > 1 and word[:4] != other[:4]:
            found.setdefault(word, []).extend([other] * count)
    return found


def reworded(tree: Tree, choices: dict[str, list[str]], random: Random) -> Pair:
    """Pair a short clause with itself in other words. The corpora have hardly any such pairs."""
    clauses = [span for span, chain in tree.phrases.items() if chain[0] in "SV" and 3 <= span.length <= 9]
    span = slice(*random.choice(clauses)) if clauses else slice(6)
    source = tree.tokens[span]
    target = [
        random.choice(choices.get(word, [word])) if tag.startswith(("NN", "VB", "JJ", "RB")) else word
        for word, tag in zip(source, tree.tags[span], strict=True)
    ]
    return Pair(source, target, frozenset((k, k) for k in range(len(source))), similarity=0.9)
