"""The ways in which one text's meaning can stand to another's."""

RELATIONS = ("same", "broader", "narrower", "contradicts", "differs")
