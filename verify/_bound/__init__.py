"""The ends of an expression's range: models that come near them, and lemmas that prove them.

All of it only proposes. `_check/bounds` has the evaluator check the models, and the kernel the
lemmas.
"""

from verify._bound.finder import Finder

__all__ = ["Finder"]
