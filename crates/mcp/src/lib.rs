//! Any toolbox as an MCP server.
