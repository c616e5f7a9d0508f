"""The MCP server: tools, prompts and both transports."""
