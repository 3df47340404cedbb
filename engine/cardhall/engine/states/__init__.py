"""A game in progress: the classes that rules extend, and what they are made of."""
