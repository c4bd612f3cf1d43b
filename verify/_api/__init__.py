"""The Python interface: thin wrappers that keep the private trees out of users' hands."""
