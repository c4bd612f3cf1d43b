"""What the evaluator is asked about a model: its flaws, why a statement fails, and its curves."""
