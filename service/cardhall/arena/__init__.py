"""Tournaments: pairings, statistics and runners."""
