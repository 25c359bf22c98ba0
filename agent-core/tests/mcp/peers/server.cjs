// A server on standard input and output, or on the loopback port given as an argument.

const { randomUUID } = require("node:crypto");
const { createServer } = require("node:http");
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StdioServerTransport } = require("@modelcontextprotocol/sdk/server/stdio.js");
const { StreamableHTTPServerTransport } = require("@modelcontextprotocol/sdk/server/streamableHttp.js");
const { z } = require("zod");

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
let stopped = 0;

function serve(transport) {
  const server = new McpServer({ name: "typescript-peer", version: "1" });
  const numbers = { inputSchema: { a: z.number(), b: z.number() }, annotations: { readOnlyHint: true } };
  server.registerTool("math.add", numbers, ({ a, b }) => text(a + b));
  // zod describes these with a lookahead and with the tuples of draft 7.
  const person = { email: z.string().email(), place: z.tuple([z.number(), z.number()]).optional() };
  server.registerTool("greet", { inputSchema: person }, ({ email }) => text("Hello " + email));
  server.registerTool("picture", {}, () => ({ content: [{ type: "image", mimeType: "image/png", data: PIXEL }] }));
  server.registerTool("fail", {}, () => Promise.reject(new Error("out of paper")));
  server.registerTool("hang", {}, ({ signal }) => new Promise(() => signal.addEventListener("abort", () => stopped++)));
  server.registerTool("stops", {}, () => text(stopped));
  return server.connect(transport).then(() => transport);
}

const sessions = new Map();

function newSession() {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  return serve(transport);
}

if (process.argv[2]) {
  createServer(async (request, response) => {
    const transport = sessions.get(request.headers["mcp-session-id"]) ?? (await newSession());
    await transport.handleRequest(request, response);
  }).listen(Number(process.argv[2]), "127.0.0.1");
} else {
  serve(new StdioServerTransport());
}
