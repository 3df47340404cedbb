"""Creating, seating, finding and removing matches."""
