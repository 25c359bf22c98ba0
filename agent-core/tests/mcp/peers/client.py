"""Checks the server at a URL, or the one that a command starts."""

import asyncio
import sys

import mcp


async def main(target, *args):
    if not target.startswith("http"):
        target = mcp.StdioServerParameters(command=target, args=list(args), env={"TEST_MCP_CHILD": "yes"})
    async with mcp.Client(target) as client:
        assert client.protocol_version == "2026-07-28", client.protocol_version
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["add"].annotations.read_only_hint and not tools["fail"].annotations.read_only_hint
        assert (await client.call_tool("add", {"a": 10**30, "b": 1})).content[0].text == str(10**30 + 1)
        media = await client.call_tool("media")
        assert [block.type for block in media.content] == ["text", "image", "resource", "resource"]
        for name in ["fail", "slow", "add"]:
            assert (await client.call_tool(name, {})).is_error, name

        hanging = asyncio.create_task(client.call_tool("hang"))
        await asyncio.sleep(1)
        hanging.cancel()
        while (await client.call_tool("stops")).content[0].text == "0":
            await asyncio.sleep(0.05)
    print("all checked")


asyncio.run(asyncio.wait_for(main(*sys.argv[1:]), 40))
