"""Handed-in bots: reading them as they arrive, building them, and asking them for moves."""
