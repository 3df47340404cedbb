"""Quick matches: seating players who ask for any table of a game."""
