"""Someone else's pull request: reading it, drafts, remarks, and sending the review."""
