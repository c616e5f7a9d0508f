"""The terminal itself: its modes, what it sends, and what is painted on it."""
