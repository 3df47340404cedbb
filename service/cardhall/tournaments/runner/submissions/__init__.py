"""Plays a plan's submissions as ordinary entrants, from one process beside the command's own."""
