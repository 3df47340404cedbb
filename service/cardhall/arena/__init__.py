"""Tournaments between bots.

Like a match, a tournament is a log (`entries`) of which memory is a cache (`ledger`). `play` keeps
it going, `api` serves it, `files` reads what an organiser writes, and `reports` tells the result.
"""
