"""The case study of section 5, from the public TransRisk tables."""
