"""All that a proof for all models rests on. Nothing here searches, or imports what does."""
