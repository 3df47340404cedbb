"""Putting a bot through what a real server and network can do to it."""
