"""The only code that reads or writes what adiff keeps: review refs, preferences, presence."""
