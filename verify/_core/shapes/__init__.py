"""Recognise that a statement says "monotone" or "convex", whichever way round it is written."""
