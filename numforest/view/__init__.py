"""Results as people read them: terminal text, SVG, an HTML page and a paraphrase table.

All of it works on records, the dictionaries of `Alignment.to_dict()` and of the JSONL format.
"""
