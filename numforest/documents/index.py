"""`search`: the sentences of some documents, ready to be matched with any number of queries."""

import json
import zipfile
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from numforest.alignment import Aligner, Alignment
from numforest.alignment.blas import one_blas_thread
from numforest.documents.document import Document, Unit
from numforest.documents.languages import aligner_for, languages_of
from numforest.documents.reading import DocumentInput, parts_of, read_documents
from numforest.documents.words import Lexicon, Postings, terms_of
from numforest.errors import InputError
from numforest.files import FilePath
from numforest.models import Sentence
from numforest.saving import replacing
from numforest.text.language import identify

FORMAT = 1
_KEPT = 512  # encoded sentences, at 25 kB each
_FEWEST_READ = 16  # candidates of each kind that a search aligns


class Passage(NamedTuple):
    """A sentence, or a part of one that is too long to read whole."""

    sentence: int
    start: int  # its first character in the sentence
    text: str


class Match(NamedTuple):
    sentence: int  # its number, counted through all of the index's documents
    text: str
    score: float  # the alignment's similarity
    alignment: Alignment  # from the query to the sentence


class Index:
    """Finds sentences by their words, and by their vectors, which it computes when they are first needed.

    Each of `documents` is a list of sentences, a text or the `Path` of a file.
    """

    def __init__(self, *documents: DocumentInput, aligner: Aligner | None = None):
        self.aligner = aligner or Aligner()
        language, _ = languages_of(self.aligner)
        self.documents = read_documents(*documents, languages=[language] * len(documents))
        self.sentences = [unit for document in self.documents for unit in document.sentences]
        self.language = max(self.documents, key=lambda d: len(d.sentences)).language if documents else "en"
        self._numbers = {
            " ".join(unit.text.split()): k for k, unit in reversed(list(enumerate(self.sentences)))
        }
        self.passages = [
            Passage(number, start, part)
            for number, unit in enumerate(self.sentences)
            for start, part in parts_of(unit.text, self.language)
        ]
        terms = [terms_of(passage.text) for passage in self.passages]
        self.lexicon = Lexicon(terms)
        self._bags = self.lexicon.bags(terms)
        self._postings = Postings(self.lexicon, self._bags, np.arange(len(terms)))
        self._vectors: dict[str, np.ndarray] = {}  # by the model's fingerprint
        self._prepared: dict[tuple[str, int], Sentence] = {}  # by the aligner's signature, and the passage

    def __len__(self) -> int:
        return len(self.sentences)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} sentences>"

    @one_blas_thread()
    def search(self, query: str, k: int = 5) -> list[Match]:
        """Return the `k` sentences that are most like `query`, best first."""
        if not isinstance(query, str) or not query.strip():
            raise InputError(f"expected a query with words in it, not {query!r:.60}")
        if isinstance(k, bool) or not isinstance(k, int | np.integer) or k < 1:
            raise InputError(f"k must be a whole number, at least 1, not {k!r}")
        language = languages_of(self.aligner)[1] or identify(query)
        aligner = aligner_for(self.aligner, language, self.language)
        (sentence,) = aligner.prepare([aligner.check(query, language)])
        wanted = min(max(2 * k, _FEWEST_READ), len(self.passages))
        by_words = self.by_words(terms_of(query), wanted)
        others = self.by_vector(sentence, wanted, aligner) or range(wanted)
        numbers = list(dict.fromkeys([*by_words, *others]))
        best: dict[int, Match] = {}
        for start in range(0, len(numbers), _KEPT):
            batch = numbers[start : start + _KEPT]
            alignments = aligner.align_batch([(sentence, found) for found in self.prepared(batch, aligner)])
            for number, alignment in zip(batch, alignments, strict=True):
                found = self.passages[number].sentence
                if found not in best or alignment.similarity > best[found].score:
                    best[found] = Match(found, self.sentences[found].text, alignment.similarity, alignment)
        return sorted(best.values(), key=lambda match: (-match.score, match.sentence))[:k]

    def copy_of(self, text: str) -> int | None:
        """Return the first sentence that equals `text` but for white space, or None."""
        return self._numbers.get(" ".join(text.split()))

    def by_words(self, terms: list[str], k: int) -> list[int]:
        """Return up to `k` passages that share most with `terms`, best first."""
        (best,) = self._postings.best(self.lexicon.bags([terms]), np.zeros(1, np.int64), k)
        return best[best >= 0].tolist()

    def overlaps(self, terms: list[str], numbers: list[int]) -> np.ndarray:
        """Return [passages, terms]: a term's share of them all where the passage has it, and else 0."""
        weights, wanted = self.lexicon.weigh(terms), list(map(self.lexicon.numbers.get, terms))
        held = [[term in theirs for term in wanted] for theirs in map(self._bags.of, numbers)]
        return np.reshape(held, (len(numbers), len(terms))) * weights / (weights.sum() or 1)

    def by_vector(self, sentence: Sentence, k: int, aligner: Aligner) -> list[int]:
        """Return the `k` passages nearest to `sentence`, best first, or none if the model has no vectors."""
        vector = aligner.model.vector(sentence)
        if vector is None or not self.passages:
            return []
        return np.argsort(-(self._all_vectors(aligner) @ vector), kind="stable")[:k].tolist()

    def prepared(self, numbers: Sequence[int], aligner: Aligner) -> list[Sentence]:
        """Return these passages, encoded. The most recently used are kept."""
        signature = aligner.signature
        found = {number: self._prepared.pop((signature, number), None) for number in numbers}
        missing = [number for number, sentence in found.items() if sentence is None]
        fresh = iter(aligner.prepare([aligner.check(self.passages[k].text, self.language) for k in missing]))
        ready = {number: sentence or next(fresh) for number, sentence in found.items()}
        self._prepared.update({(signature, number): sentence for number, sentence in ready.items()})
        for key in list(self._prepared)[:-_KEPT]:
            del self._prepared[key]
        return [ready[number] for number in numbers]

    def _all_vectors(self, aligner: Aligner) -> np.ndarray:
        model, numbers = aligner.model, range(len(self.passages))
        if len(self._vectors.get(model.fingerprint, ())) != len(numbers):
            batches = (self.prepared(numbers[start : start + _KEPT], aligner) for start in numbers[::_KEPT])
            vectors = [model.vector(sentence) for batch in batches for sentence in batch]
            # Rounded as in the file, so that a loaded index gives the same results.
            self._vectors[model.fingerprint] = np.array(vectors, np.float16).astype(np.float32)
        return self._vectors[model.fingerprint]

    @one_blas_thread()
    def save(self, path: FilePath) -> None:
        """Write the sentences and their vectors, so that no later search encodes them all again."""
        if self.passages:
            aligner = aligner_for(self.aligner, self.language, self.language)
            self.by_vector(self.prepared([0], aligner)[0], 1, aligner)
        documents = [document.to_dict() for document in self.documents]
        contents = {"format": FORMAT, "documents": documents, "models": list(self._vectors)}
        vectors = [table.astype(np.float16) for table in self._vectors.values()]
        with replacing(path) as draft, draft.open("wb") as stream:
            np.savez(stream, *vectors, contents=np.frombuffer(json.dumps(contents).encode(), np.uint8))

    @classmethod
    def load(cls, path: FilePath, aligner: Aligner | None = None) -> "Index":
        """Open what `save` wrote. For another model than the one that made it, the vectors are made anew."""
        try:
            with open(path, "rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as arrays:
                contents = json.loads(arrays["contents"].tobytes())
                found = contents["format"]
                if found == FORMAT:
                    documents = [_document(**stored) for stored in contents["documents"]]
                    models = enumerate(contents["models"])
                    vectors = {model: arrays[f"arr_{k}"].astype(np.float32) for k, model in models}
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            raise InputError("expected an index that `Index.save` wrote", path) from None
        if found != FORMAT:
            raise InputError(f"format {found!r} is unknown; this numforest reads format {FORMAT}", path)
        index = cls(*documents, aligner=aligner)
        index._vectors = vectors
        return index


def _document(name: str, language: str, counted_in: str, sentences: list[dict]) -> Document:
    return Document(name, [Unit(**sentence) for sentence in sentences], counted_in, language)


def search(
    query: str, sentences: DocumentInput | Index, k: int = 5, *, aligner: Aligner | None = None
) -> list[Match]:
    """Return the `k` sentences that are most like `query`, best first, each with its alignment.

    For more than one query, give an `Index` of the sentences.
    """
    if not isinstance(sentences, Index):
        sentences = Index(sentences, aligner=aligner)
    elif aligner not in (None, sentences.aligner):
        raise InputError("an Index keeps its own aligner; give this one to Index or Index.load")
    return sentences.search(query, k)
