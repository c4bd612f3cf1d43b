"""The one rule for where a cost is `oo`, which every interpreter applies."""

from collections.abc import Callable


def is_pole(
    tends_to_infinity: Callable[[str, int], bool],
    at_lo: bool,
    at_hi: bool,
    doubt: type[Exception],
) -> bool:
    """Whether a cost is `oo` at a point with l < t at which its formula is undefined.

    It is if the formula tends to `oo` as "l" or "t" comes to the point from above (1) or from below
    (-1), without leaving the span. One such way settles it, even if another raises `doubt`.
    """
    ways = [("l", 1), ("t", -1), *[("l", -1)] * (not at_lo), *[("t", 1)] * (not at_hi)]
    doubts = []
    for way in ways:
        try:
            if tends_to_infinity(*way):
                return True
        except doubt as raised:
            doubts.append(raised)
    if doubts:
        raise doubts[0]
    return False
