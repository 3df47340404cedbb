"""A tournament's result, for people and for programs. A bot's name stays text in every form."""
