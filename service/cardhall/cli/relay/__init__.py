"""Posting a feed's items to a webhook."""
