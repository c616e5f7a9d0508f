"""The tools, by subject. Their descriptions are all that an agent is sure to read."""
