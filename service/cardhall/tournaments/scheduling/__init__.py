"""Pure decisions about what a tournament does next: pairings, matches to deal, and its end."""
