"""What terms and statements mean, written once for the three kinds of number.

`extended` has the arithmetic of `oo` and undefined, and `interpreter` the walk of the tree. An
engine subclasses the interpreter and supplies what differs: operations on finite values, their
signs, integrals, one-sided limits and quantifiers. `budget` has the ways in which it may give up.
"""
