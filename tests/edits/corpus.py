"""Small, made-up pairs, and the files that hold them."""

from itertools import product

from numforest.edits.parsed_pairs import TreePair
from tests.edits.naive import tree_of

NOUNS = ["otter", "baker", "pilot", "heron"]


def clause(subject, verb, thing):
    return tree_of(f"the/DT/det/2 {subject}/NN/nsubj/3 {verb}/VBD/root/0 a/DT/det/5 {thing}/NN/obj/3")


def labelled_pairs():
    """A positive pair differs by a word at most, and a negative one in every content word."""
    pairs = []
    for subject, thing in product(NOUNS, ["kite", "plum", "drum"]):
        source = clause(subject, "found", thing)
        pairs.append(TreePair(source, clause(subject, "found" if thing == "kite" else "saw", thing), True))
        pairs.append(TreePair(source, clause("mayor", "sold", "wagon"), False))
    return pairs


def conllu(trees):
    def line(tree, i):
        fields = i + 1, tree.words[i], "_", "X", tree.tags[i], "_", tree.heads[i] + 1, tree.edges[i], "_", "_"
        return "\t".join(map(str, fields)) + "\n"

    return "".join("".join(line(tree, i) for i in range(len(tree))) + "\n" for tree in trees)


def columns(tree):
    return [tree.words, tree.tags, tree.edges, [str(head + 1) for head in tree.heads], ["O"] * len(tree)]


def dat(pairs, ending=lambda tree: ["false"]):
    def sentence(tree):
        return [str(len(tree)), *(field for column in columns(tree) for field in column), *ending(tree)]

    return "".join(
        "\t".join([*sentence(s), *sentence(t), str(int(label))]) + "\n" for s, t, label, _ in pairs
    )


def trec(pairs):
    def block(name, tree):
        return "\n".join([f"<{name}>", *map("\t".join, columns(tree)), f"</{name}>\n"])

    text = ""
    for number, question in enumerate(dict.fromkeys(pair.source for pair in pairs)):
        own = [block("positive" if p.label else "negative", p.target) for p in pairs if p.source == question]
        text += f"<QApairs id='q{number}'>\n{block('question', question)}{''.join(own)}</QApairs>\n"
    return text
