"""A server on standard input and output, or on the loopback port given as an argument."""

import asyncio
import base64
import sys

from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
server = MCPServer("python-peer", log_level="CRITICAL")
stopped = []


@server.tool(name="math.add", annotations=ToolAnnotations(read_only_hint=True))
def add(a: int, b: int) -> int:
    return a + b


@server.tool()
def greet(email: str, greeting: str | None = None) -> str:
    if email.startswith("."):
        raise ToolError("not an address")
    return f"{greeting or 'Hello'} {email}"


@server.tool()
def picture() -> Image:
    return Image(data=base64.b64decode(PIXEL), format="png")


@server.tool()
def fail() -> str:
    raise ToolError("out of paper")


@server.tool()
async def hang() -> None:
    try:
        await asyncio.Event().wait()
    finally:
        stopped.append(True)


@server.tool()
def stops() -> int:
    return len(stopped)


if len(sys.argv) > 1:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
