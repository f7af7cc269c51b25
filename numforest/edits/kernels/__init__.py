"""The compiled search of Heilman and Smith (2010), with the corrected tree kernel of their errata."""
