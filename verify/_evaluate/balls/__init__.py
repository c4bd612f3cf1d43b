"""Certified evaluation of any model, with Arb's ball arithmetic.

A term is read on one cell at a time, where it is a single analytic formula (`scope`, `cells`).
Formulas are kept in a normal form, so that rationals and ties stay exact (`forms`). Balls come in
only to find a sign (`signs`) or to print digits (`enclosure`), and what they can't certify is
`Undecided`.
"""

from verify._evaluate.balls.questions import decide, value, where
from verify._evaluate.balls.sketches import sketch

__all__ = ["decide", "sketch", "value", "where"]
