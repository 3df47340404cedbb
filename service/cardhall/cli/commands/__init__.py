"""A module for each subcommand, loaded only when it is the one asked for."""
