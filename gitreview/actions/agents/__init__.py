"""What the MCP server does for an agent, and its link with running viewers."""
