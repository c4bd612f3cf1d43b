"""The generators of costs, laws, functions and parameters. Each is a function of a `Draw`."""
