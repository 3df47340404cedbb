"""Thin layers that carry calls to the handlers."""
