"""What each viewer is sent, of a match as it is or as it was."""
