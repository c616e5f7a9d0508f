"""The command line: a catalog of commands, and the envelopes that they answer in."""
