"""Closed forms for matching child lists when one list is short, for one pair of lists in each lane.

Each is a dynamic programme over the subsets of the short list a, b, c, d: `ab` is the cheapest way to
match a and b, or fewer, with the children of the long list seen so far. A child is given by its place,
and the values of two children lie at the sum of their places.
"""

from typing import Any

import numpy as np

from numforest.compiled import inlined
from numforest.forest.checks import Floats
from numforest.mapping.flow import Indices
from numforest.mapping.lanes import Lanes, add, least, load, spread

NARROW = 4


@inlined
def match_narrow(values: Floats, places: Indices, short: Any, n_short: Any, long: int, n_long: int) -> Lanes:
    """Match places[short : short + n_short], two to four, with places[long : long + n_long]."""
    a = b = c = d = ab = ac = ad = bc = bd = cd = abc = abd = acd = bcd = abcd = spread(0, values)
    others = range(np.uint32(long), np.uint32(long + n_long))
    if n_short == 2:
        for index in others:
            w, x = (
                load(values, places[index] + places[np.uint32(short)]),
                load(values, places[index] + places[np.uint32(short + 1)]),
            )
            ab = least(ab, least(add(b, w), add(a, x)))
            a, b = least(a, w), least(b, x)
        return ab
    if n_short == 3:
        for index in others:
            w, x = (
                load(values, places[index] + places[np.uint32(short)]),
                load(values, places[index] + places[np.uint32(short + 1)]),
            )
            y = load(values, places[index] + places[np.uint32(short + 2)])
            abc = least(least(abc, add(bc, w)), least(add(ac, x), add(ab, y)))
            ab = least(ab, least(add(b, w), add(a, x)))
            ac = least(ac, least(add(c, w), add(a, y)))
            bc = least(bc, least(add(c, x), add(b, y)))
            a, b, c = least(a, w), least(b, x), least(c, y)
        return abc
    if n_short == 4:
        for index in others:
            w, x = (
                load(values, places[index] + places[np.uint32(short)]),
                load(values, places[index] + places[np.uint32(short + 1)]),
            )
            y = load(values, places[index] + places[np.uint32(short + 2)])
            z = load(values, places[index] + places[np.uint32(short + 3)])
            abcd = least(abcd, least(least(add(bcd, w), add(acd, x)), least(add(abd, y), add(abc, z))))
            abc = least(least(abc, add(bc, w)), least(add(ac, x), add(ab, y)))
            abd = least(least(abd, add(bd, w)), least(add(ad, x), add(ab, z)))
            acd = least(least(acd, add(cd, w)), least(add(ad, y), add(ac, z)))
            bcd = least(least(bcd, add(cd, x)), least(add(bd, y), add(bc, z)))
            ab = least(ab, least(add(b, w), add(a, x)))
            ac = least(ac, least(add(c, w), add(a, y)))
            ad = least(ad, least(add(d, w), add(a, z)))
            bc = least(bc, least(add(c, x), add(b, y)))
            bd = least(bd, least(add(d, x), add(b, z)))
            cd = least(cd, least(add(d, y), add(c, z)))
            a, b, c, d = least(a, w), least(b, x), least(c, y), least(d, z)
    return abcd
