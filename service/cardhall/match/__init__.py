"""A match as functions of its log: no store, no network and no clock of its own."""
