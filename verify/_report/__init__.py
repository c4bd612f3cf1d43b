"""Results for people and programs: terminal, JSON, JUnit, documents and plots."""
