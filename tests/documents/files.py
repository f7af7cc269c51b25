"""Small documents for the tests."""

import zipfile

_W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_MC = "http://schemas.openxmlformats.org/markup-compatibility/2006"

TERMS = [
    "Disputes go to the court in Leeds.",
    "The hirer must return the bicycle within 30 days.",
    "We repair punctures at no charge.",
    "A deposit is taken at the start.",
    "Helmets are lent on request.",
]


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if content.startswith('<') else run(content)}</w:p>"


def write_word(path, body, links=(), prologue="", **notes):
    """Write a .docx file. `notes` are further parts, such as footnotes. `links` get the ids L0, L1, ..."""
    spaces = f'xmlns:w="{_W}" xmlns:r="{_R}" xmlns:mc="{_MC}"'
    related = [f'Id="{name}" Type="{_R}/{name}" Target="{name}.xml"' for name in notes]
    related += [
        f'Id="L{k}" Type="{_R}/hyperlink" Target="{url}" TargetMode="External"' for k, url in enumerate(links)
    ]

    def relationships(entries):
        return f"<Relationships>{''.join(f'<Relationship {entry}/>' for entry in entries)}</Relationships>"

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr(
            "_rels/.rels", relationships([f'Type="{_R}/officeDocument" Target="word/document.xml"'])
        )
        package.writestr(
            "word/document.xml", f"{prologue}<w:document {spaces}><w:body>{body}</w:body></w:document>"
        )
        package.writestr("word/_rels/document.xml.rels", relationships(related))
        for name, content in notes.items():
            package.writestr(f"word/{name}.xml", f"<w:{name} {spaces}>{content}</w:{name}>")
    return path
