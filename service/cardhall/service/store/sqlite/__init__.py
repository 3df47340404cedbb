"""The default store: one SQLite file, with each commit synced to disk."""
