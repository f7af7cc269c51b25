"""The relations, as the views name them."""

from numforest.formats import results

# What each says of the target, against the source.
_GLOSSES = ("means the same", "says less", "says more", "cannot be true along with it", "says something else")
RELATIONS = dict(zip(results.RELATIONS, _GLOSSES, strict=True))
