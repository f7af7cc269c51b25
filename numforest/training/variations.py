"""Examples varied at random, so that the model meets text unlike its corpora."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from random import Random

from numforest.datasets.treebanks import Tree, without
from numforest.text.spans import Span
from numforest.training.examples import Pair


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
        k = tree.tags.index("HYPH", 1)
        if not any(k - 1 < start < k + 2 < end or start < k - 1 < end < k + 2 for start, end in tree.phrases):
            tokens = [*tree.tokens[: k + 1], "".join(tree.tokens[k - 1 : k + 2]), *tree.tokens[k + 2 :]]
            inner = {
                Span(s, e): c
                for (s, e), c in tree.phrases.items()
                if s < k - 1 or e > k + 2 or e - s == len(tokens)
            }
            tree = without(Tree(tokens, tree.tags, inner), {k - 1, k})
    if random.random() < 0.15:
        tree = tree._replace(tokens=[token.lower() for token in tree.tokens])
    return tree


def vary_pair(pair: Pair, random: Random) -> Pair:
    """Vary the order, the case and the full stops, so that none tells which corpus a pair is from."""
    if (
        random.random() < 0.1
        and all(len(side) > 1 and side[-1] == "." for side in pair[:2])
        and not pair.groups
    ):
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
    words: list[tuple[int | None, str]] = list(enumerate(tree.tokens))
    if random.random() < 0.1:  # Repeats, which only their order tells apart.
        tokens = tree.tokens[: random.randint(1, 6)] * random.randint(2, 12) + tree.tokens[6:9]
        return Pair(tokens, tokens, frozenset((k, k) for k in range(len(tokens))))

    def phrase_of(tree: Tree) -> Span | None:
        spans = [
            span for span, chain in tree.phrases.items() if chain.startswith(("PP", "SBAR", "ADVP", "PRN"))
        ]
        spans = [span for span in spans if 2 * span.length <= len(tree.tokens)]
        return random.choice(spans) if spans else None

    nouns = [span for span, chain in tree.phrases.items() if chain == "NP" and 1 < span[1] - span[0] <= 4]
    alike = [
        (a, b, c, d)
        for (a, b), (c, d) in combinations(sorted(nouns), 2)
        if b <= c and tree.tokens[a].lower() == tree.tokens[c].lower()
    ]
    if alike and random.random() < 0.8:  # Articles must follow their nouns, in a sentence or a fragment.
        a, b, c, d = random.choice(alike)
        swapped = words[c:d] + words[b:c] + words[a:b]
        if random.random() < 0.6:
            links = frozenset((i - a, j) for j, (i, _) in enumerate(swapped) if i is not None)
            return Pair(tree.tokens[a:d], [word for _, word in swapped], links)
        words[a:d] = swapped
    elif (span := phrase_of(tree)) and random.random() < 0.7:
        cut, words = words[span[0] : span[1]], words[: span[0]] + words[span[1] :]
        if random.random() < 0.4:
            words = [*cut, (None, ","), *words] if span[0] else words + cut
    if (span := phrase_of(other)) and random.random() < 0.4:
        words[-1:-1] = [(None, token) for token in other.tokens[span[0] : span[1]]]
    origin, word = words[k := random.randrange(len(words))]
    if len(word) > 4 and word.isalpha():
        at = random.randrange(1, len(word) - 2)
        words[k] = origin, word[:at] + word[at + 1] + random.choice([word[at], ""]) + word[at + 2 :]
    links = frozenset((i, j) for j, (i, _) in enumerate(words) if i is not None)
    return Pair(tree.tokens, [word for _, word in words], links)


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
    clauses = [
        span for span, chain in tree.phrases.items() if chain[0] in "SV" and 3 <= span[1] - span[0] <= 9
    ]
    span = slice(*random.choice(clauses)) if clauses else slice(6)
    source = tree.tokens[span]
    target = [
        random.choice(choices.get(word, [word])) if tag.startswith(("NN", "VB", "JJ", "RB")) else word
        for word, tag in zip(source, tree.tags[span], strict=True)
    ]
    return Pair(source, target, frozenset((k, k) for k in range(len(source))), similarity=0.9)
