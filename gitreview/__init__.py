"""adiff: review what coding agents write, with the review kept in git."""

__version__ = "0.1.0"
