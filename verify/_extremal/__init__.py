"""Extreme models, by linear programs over a law's atoms, a cost's or a function's basis terms, and
the parameters.

Everything here is computed in floats and only proposes. A model counts when the evaluator has
checked it. Importing this package imports numpy.
"""

from verify._extremal.extremes import Extreme, maxima, models_with

__all__ = ["Extreme", "maxima", "models_with"]
