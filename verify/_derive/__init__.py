"""Step-by-step derivations, for reading. No verdict rests on one."""
