"""Small files in each parser's layout, all about "Owls hunt mice" and "Bees hum"."""


def word(cat, text):
    return f'<cons cat="{cat}"><tok pos="X">{text}</tok></cons>'


def phrase(cat, *children):
    return f'<cons cat="{cat}">{" ".join(children)}</cons>'


def sentence(content, id="s0", fom="1", status="success"):
    return f'<sentence id="{id}" parse_status="{status}" fom="{fom}">{content}</sentence>\n'


OWLS = phrase("S", word("NP", "Owls"), phrase("VP", word("VX", "hunt"), word("NP", "mice"))) + "."
OWLS_LEFT = phrase("S", phrase("NP", word("NP", "Owls"), word("NX", "hunt")), word("VP", "mice")) + "."
BEES = phrase("S", word("NP", "Bees"), word("VP", "hum")) + "!"

ENJU = sentence(OWLS, fom="3") + sentence(OWLS_LEFT) + "\n" + sentence(BEES, "s1") + "\n"

EGRET = """\
sentence 1 :
Owls hunt mice
NNS[0,0] => Owls ||| 0.0
VBP[1,1] => hunt ||| 0.0
NNS[2,2] => mice ||| -1e-3
VP^g[1,2] => VBP[1,1] NNS[2,2]  ||| 0.0
NP^g[0,1] => NNS[0,0] VBP[1,1]  ||| 0.0
S^g[0,2] => NNS[0,0] VP^g[1,2]  ||| 0.0
S^g[0,2] => NP^g[0,1] NNS[2,2]  ||| -2.0
ROOT[0,2] => S^g[0,2]  ||| 0.0

sentence 2 :
Bees hum
NNS[0,0] => Bees ||| 0.0
VBP[1,1] => hum ||| 0.0
ROOT[0,1] => NNS[0,0] VBP[1,1]  ||| 0.0

"""

RIGHT = "(S (NNS Owls) (VP (VBP hunt) (NNS mice)))"
LEFT = "(S (NP (NNS Owls) (VBP hunt)) (NNS mice))"
HUM = "(S (NNS Bees) (VBP hum))"

FILES = {
    "enju": ENJU,
    "egret": EGRET,
    "egret-k-best": f"sentence 1: \nOwls hunt mice\n2 best:\n( {RIGHT})\n( {LEFT})\n"
    f"sentence 2: \nBees hum\n2 best:\n( {HUM})\n",
    "penn": f"( {RIGHT} )\n(TOP\n  {HUM})\n",
    "bllip": f"2\tdoc1\n-10\n(S1 {RIGHT})\n-12\n(S1 {LEFT})\n\n1\tdoc2\n-5\n(S1\n {HUM})\n\n",
    "berkeley": f"( {RIGHT} )\n( {LEFT} )\n\n( {HUM} )\n\n",
    "berkeley-scored": f"-10.0\t( {RIGHT} )\n-12.0\t( {LEFT} )\n\n-5.0\t( {HUM} )\n\n",
}
