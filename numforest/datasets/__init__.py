"""The public corpora: their readers, splits and download."""
