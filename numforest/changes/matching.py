"""Pairing off spans of two aligned sentences, each word at most once."""

from itertools import groupby
from typing import NamedTuple

from numforest.changes.aligned import AlignedPair
from numforest.text.spans import Link, Span

# Two phrases that replace each other may hold this many linked words, such as articles.
MOST_SHARED_WORDS = 2


class Match(NamedTuple):
    source: Span
    target: Span
    score: float
    copied: bool  # whether the words are the same, ignoring case


class Matching(NamedTuple):
    matches: list[Match]  # in source order
    dropped: list[Span]  # the runs of source words in no match
    added: list[Span]


def match_phrases(pair: AlignedPair) -> Matching:
    """Take copied phrases, copied words, reworded phrases, then whatever else word links join."""
    matcher = _Matcher(pair)
    other_phrases = matcher.take_copied_phrases()
    other_words = matcher.take_copied_words()
    other_words += matcher.join_substitutes(other_phrases)
    matcher.take_reworded_phrases(other_phrases)
    matcher.take_reworded_words(other_words)
    return Matching(sorted(matcher.matches), matcher.source.free_runs(), matcher.target.free_runs())


class _Words:
    """The state of one side's words."""

    def __init__(self, tokens: list[str]):
        self.folded = list(map(str.casefold, tokens))
        self.free = [True] * len(tokens)
        self.partners: list[tuple[int, ...]] = [()] * len(tokens)  # by word links
        self.copyable = [True] * len(tokens)  # free, and with no link to a different word

    def are_free(self, span: Span) -> bool:
        return all(self.free[span.start : span.end])

    def take(self, span: Span) -> None:
        start, end = span.start, span.end
        self.free[start:end] = self.copyable[start:end] = [False] * (end - start)

    def all_linked(self, span: Span) -> bool:
        return all(self.partners[span.start : span.end])

    def only_gap(self, span: Span) -> Span | None:
        """Return the unlinked words of `span`, if they are one run beside few linked words."""
        loose = [word for word in span.indices if self.free[word] and not self.partners[word]]
        is_run = loose and loose[-1] - loose[0] + 1 == len(loose)
        return (
            Span(loose[0], loose[-1] + 1)
            if is_run and span.length - len(loose) <= MOST_SHARED_WORDS
            else None
        )

    def link_only_into(self, span: Span, opposite: Span) -> bool:
        partners = self.partners[span.start : span.end]
        return all(opposite.start <= partner < opposite.end for word in partners for partner in word)

    def widened(self, span: Span, opposite: Span) -> Span:
        """Extend `span` over the free neighbours that have a word link into `opposite`."""
        start, end = span
        while start > 0 and self._joins(start - 1, opposite):
            start -= 1
        while end < len(self.free) and self._joins(end, opposite):
            end += 1
        return Span(start, end)

    def _joins(self, word: int, opposite: Span) -> bool:
        return self.free[word] and any(
            opposite.start <= partner < opposite.end for partner in self.partners[word]
        )

    def free_runs(self) -> list[Span]:
        runs, start = [], 0
        for free, words in groupby(self.free):
            end = start + len(list(words))
            if free:
                runs.append(Span(start, end))
            start = end
        return runs


class _Matcher:
    def __init__(self, pair: AlignedPair):
        self.pair = pair
        self.source, self.target = source, target = _Words(pair.source.tokens), _Words(pair.target.tokens)
        self.matches: list[Match] = []
        for i, j in pair.word_links:
            source.partners[i] += (j,)
            target.partners[j] += (i,)
            if source.folded[i] != target.folded[j]:
                source.copyable[i] = target.copyable[j] = False

    def take_copied_phrases(self) -> list[Link]:
        """Take the largest linked phrases with the same words. Return the links that were no copies."""
        free = self.source.free
        return [
            link
            for link in self.pair.links  # A phrase comes before those inside it.
            if free[link.source.start] and not self._take_if_copied(link.source, link.target, link.score)
        ]

    def take_copied_words(self) -> list[tuple[float, int, int]]:
        """Take the word links between equal words. Return the others, each after its score."""
        free = self.source.free
        return [
            (score, i, j)
            for (i, j), score in zip(self.pair.word_links, self.pair.word_scores, strict=True)
            if free[i] and not self._take_if_copied(Span(i, i + 1), Span(j, j + 1), score)
        ]

    def join_substitutes(self, links: list[Link]) -> list[tuple[float, int, int]]:
        """Make partners of the unlinked words in one place of two linked phrases. Return a link for each."""
        joined = []
        for source, target, score, _ in reversed(links):
            before = self.source.only_gap(source)
            after = before and self.target.only_gap(target)
            if (
                before
                and after
                and self._is_in_place(source)
                and (before.start - source.start, source.end - before.end)
                == (after.start - target.start, target.end - after.end)
            ):
                self.source.partners[before.start : before.end] = [(after.start,)] * before.length
                self.target.partners[after.start : after.end] = [(before.start,)] * after.length
                joined.append((score, before.start, after.start))
        return joined

    def _is_in_place(self, source: Span) -> bool:
        """Unrelated sentences may have a linked phrase too, but none around it."""
        is_whole = source.length == len(self.source.free)
        return is_whole or any(
            link.source != source and link.source.holds(source) for link in self.pair.links
        )

    def take_reworded_phrases(self, links: list[Link]) -> None:
        """Take the largest links that no word link leaves. One with links inside needs all words linked."""
        for index, (source, target, score, _) in enumerate(links):
            if not (self.source.are_free(source) and self.target.are_free(target)):
                continue
            innermost = index + 1 == len(links) or links[index + 1].source.start >= source.end
            if (
                (innermost or (self.source.all_linked(source) and self.target.all_linked(target)))
                and self.source.link_only_into(source, target)
                and self.target.link_only_into(target, source)
            ):
                self._take_words(source, target, score)

    def take_reworded_words(self, word_links: list[tuple[float, int, int]]) -> None:
        """Take word links, surest first, each with the free neighbours that are linked into it."""
        for score, i, j in sorted(word_links, reverse=True):
            if not (self.source.free[i] and self.target.free[j]):
                continue
            source, target, size = Span(i, i + 1), Span(j, j + 1), 0
            while size < (size := source.length + target.length):
                source = self.source.widened(source, target)
                target = self.target.widened(target, source)
            self._take_words(source, target, score)

    def _take_if_copied(self, source: Span, target: Span, score: float) -> bool:
        before, after = slice(source.start, source.end), slice(target.start, target.end)
        copied = (
            self.source.folded[before] == self.target.folded[after]
            and all(self.source.copyable[before])
            and all(self.target.copyable[after])
        )
        if copied:
            self._take(Match(source, target, score, copied=True))
        return copied

    def _take_words(self, source: Span, target: Span, score: float) -> None:
        before, after = slice(source.start, source.end), slice(target.start, target.end)
        self._take(Match(source, target, score, self.source.folded[before] == self.target.folded[after]))

    def _take(self, match: Match) -> None:
        self.source.take(match.source)
        self.target.take(match.target)
        self.matches.append(match)
