"""Learn, review and teach preference data."""
