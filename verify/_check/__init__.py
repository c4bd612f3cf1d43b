"""The engines put together: from a claim to its verdict, in workers that can be killed."""
