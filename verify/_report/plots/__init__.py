"""Plots: `chart` describes one as plain data, `draw` paints it, and the rest build charts."""
