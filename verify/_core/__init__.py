"""Terms, statements, models, claims and verdicts, as frozen values that every engine shares."""
