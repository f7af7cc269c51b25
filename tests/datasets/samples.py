"""Tiny stand-ins for the public corpora."""

import gzip
import json

MULTIMWA = (
    "0:0\tthe owl hoots loudly\tN/A\tthe owl calls\tN/A\t1\t1\t0-0 1-1 2-2\t3-2\t\n"
    "1:1\train falls\tN/A\theavy rain falls\tN/A\t1\t1\t0-1 1-2\t\t\n"
)
WA = """<sentence id="1" status="">
// Red kites circle
// Kites soar today
<source>
1 Red :
</source>
<alignment>
1 2 <==> 1 // SPE1 // 4 // Red kites <==> Kites
3 <==> 2 // SIMI_FACT // 3 // circle <==> soar
0 <==> 3 // NOALI // NIL // -not aligned- <==> today
</alignment>
</sentence>
"""
TREE = "(TOP (S (NP (DT The) (NN owl)) (VP (VBZ hoots) (ADVP (RB loudly)))))"


def jacana(links):
    pair = {"name": "novels-A:1", "source": "a grey mare", "target": "a horse", "possibleAlign": ""}
    return json.dumps([pair | {"sureAlign": links}] * 10, indent=1)


def write_corpora(tmp_path):
    """Return a folder with a tiny stand-in for each public corpus."""
    files = {
        "paraphrased-trees/test.tsv": f"domain\tline\tsentence\tparaphrase\ttree\nx\t1\t\tAn owl\t{TREE}\n"
    }
    for split in ("dev", "test"):
        files[f"multimwa/mtref-{split}.tsv"] = MULTIMWA
        files[f"multimwa/wiki-{split}.tsv"] = MULTIMWA.replace("3-2", "")
        files[f"msr-rte/RTE2_{split}_M.align.json"] = jacana("0-0")
    files["multimwa/mtref-train.tsv"] = "0:0\tRain, falls.\tN/A\tit pours\tN/A\t1\t1\t1-1\t\t"
    for split in ("train", "test"):
        files[f"edinburgh/gold.{split}.sure.json"] = jacana("0-0")
        files[f"edinburgh/gold.{split}.sure+poss.json"] = jacana("0-0 2-1")
    for name in ("headlines", "images"):
        files[f"ists/test/STSint.testinput.{name}.wa"] = WA
        files[f"ists/test/STSint.testinput.{name}.sent1.chunk.txt"] = "[ Red kites ] [ circle ] \n"
        files[f"ists/test/STSint.testinput.{name}.sent2.chunk.txt"] = "[ Kites ] [ soar ] [ today ] \n"
    files["stsb/sts-test.csv"] = (
        'news\theadlines\t2015\t1\t4.8\tA "fox ran.\tA fox ran.\tsome\tcredit\n'
        "news\theadlines\t2015\t2\t0.2\tMarkets dip.\tOwls hoot.\n"
    )
    for domain in ("dialogue", "forum", "law"):
        files[f"treebanks/mctb/{domain}.mrg.gz"] = f"{TREE}\n(TOP (INTJ (UH Hello)))\n"
    for name, text in files.items():
        path = tmp_path / "corpora" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return tmp_path / "corpora"
