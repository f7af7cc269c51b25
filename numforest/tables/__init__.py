"""Users' tables of pairs: their rows, separators and columns."""
