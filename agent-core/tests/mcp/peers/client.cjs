// Checks the server at a URL, or the one that a command starts.

const assert = require("node:assert/strict");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

async function main(target, ...args) {
  const client = new Client({ name: "typescript-peer", version: "1" });
  await client.connect(
    target.startsWith("http")
      ? new StreamableHTTPClientTransport(new URL(target))
      : new StdioClientTransport({ command: target, args, env: { TEST_MCP_CHILD: "yes" } }),
  );
  const call = (name, input = {}, options) => client.callTool({ name, arguments: input }, undefined, options);

  const { tools } = await client.listTools();
  assert.deepEqual(tools.slice(0, 2).map((tool) => tool.annotations.readOnlyHint), [true, false]);
  assert.equal((await call("add", { a: 2, b: 3 })).content[0].text, "5");
  assert.deepEqual((await call("media")).content.map((block) => block.type), ["text", "image", "resource", "resource"]);
  for (const name of ["fail", "slow", "add"]) assert.equal((await call(name)).isError, true, name);

  await assert.rejects(call("hang", {}, { timeout: 1000 }));
  while ((await call("stops")).content[0].text === "0");
  await client.close();
  console.log("all checked");
}

setTimeout(() => assert.fail("took too long"), 40_000).unref();
main(...process.argv.slice(2));
