"""Choosing a game, and being seated at any table of it."""
