"""Pure logic about text changes: patches, line maps, word diffs."""
