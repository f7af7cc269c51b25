"""Sentences with gold trees, each beside a model-written paraphrase."""

from pathlib import Path

from numforest.errors import InputError
from numforest.files import numbered_lines
from numforest.forest import Forest


def paraphrased_trees(data: Path, split: str) -> tuple[list[Forest], list[list[str]]]:
    """Return the gold trees of `dev` or `test`, and the tokens of their paraphrases."""
    path = data / "paraphrased-trees" / f"{split}.tsv"
    trees, paraphrases = [], []
    for number, line in numbered_lines(path):
        cells = line.split("\t")
        try:
            if line.strip() and cells[-1] != "tree":
                if len(cells) != 5:
                    raise InputError("expected the columns domain, line, sentence, paraphrase and tree")
                trees.append(Forest.from_brackets(cells[4]))
                paraphrases.append(cells[3].split())
        except InputError as error:
            raise error.at(path, number) from None
    if not trees:
        raise InputError("there are no sentence pairs here", path)
    return trees, paraphrases
