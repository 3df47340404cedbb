"""The shape of a game's messages, and the means to write them."""
