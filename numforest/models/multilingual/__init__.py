"""Aligning any two languages with a pretrained encoder, and with no parser for most of them."""
