"""A folder for each game. Reach them through the registry."""
