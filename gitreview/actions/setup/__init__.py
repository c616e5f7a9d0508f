"""Connecting coding agents, and keeping the installed copy current."""
