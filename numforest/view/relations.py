"""The relations, as the views name them."""

from numforest.text import relations

# What each says of the target, against the source.
_GLOSSES = ("means the same", "says less", "says more", "cannot be true along with it", "says something else")
RELATIONS = dict(zip(relations.RELATIONS, _GLOSSES, strict=True))
