"""The 21 tools on the official MCP server. It takes the worker's arguments."""

from mcp.server import MCPServer
from ready_made import TOOLS

server = MCPServer("peer", log_level="CRITICAL")
for function in TOOLS.values():
    server.add_tool(function)
server.run()
