"""Tokens, sentences, spelling and the English word lists."""
