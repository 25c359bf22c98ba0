// Loopback services for tools.py. Usage: node services.mjs <folder>. Prints the HTTP and SMTP ports.
//
// HTTP answers with the folder's file of that path. POST /v1/messages is a model: the prompt
// turns=N gets N tool calls, one a reply, and orders=N gets N orders as JSON. SMTP accepts any mail.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import http from 'node:http';
import net from 'node:net';
import path from 'node:path';

/** @type {Map<string, Buffer>} */
const files = new Map();
let turnsLeft = 0;

/** @type {(request: string) => [string, string]} The content type and the body. */
function model(request) {
  const [, kind, count] = /(turns|orders)=(\d+)/.exec(request) ?? [];
  if (!request.includes('toolu_')) turnsLeft = kind === 'turns' ? Number(count) : 0;
  const calls = turnsLeft-- > 0;
  const order = (/** @type {unknown} */ _, /** @type {number} */ i) => ({ customer_id: `C-${i}`, status: 'shipped', total: i * 1.25 });
  const text = kind === 'orders' ? JSON.stringify({ orders: Array.from({ length: Number(count) }, order) }) : 'done';
  const block = calls ? { type: 'tool_use', id: `toolu_${turnsLeft}`, name: 'read_notes', input: {} } : { type: 'text', text };
  const stop = { stop_reason: calls ? 'tool_use' : 'end_turn', stop_sequence: null };
  const usage = { input_tokens: 10, output_tokens: 10 };
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model: 'claude-sonnet-4-6', content: [block], ...stop, usage };
  if (!request.includes('"stream":true')) return ['application/json', JSON.stringify(message)];
  const pieces = calls ? [] : text.match(/.{1,20}/g) ?? [];
  const events = [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    { type: 'content_block_start', index: 0, content_block: calls ? block : { type: 'text', text: '' } },
    ...pieces.map((piece) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: piece } })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: stop, usage },
    { type: 'message_stop' },
  ];
  return ['text/event-stream', events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('')];
}

/** @type {(name: string) => Promise<[string, Buffer]>} The content type and the body. */
async function file(name) {
  const content = files.get(name) ?? await readFile(path.join(process.argv[2], name));
  files.set(name, content);
  return [name.endsWith('.html') ? 'text/html; charset=utf-8' : 'application/json', content];
}

const web = http.createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  const sent = Buffer.concat(await request.toArray());
  const { pathname } = new URL(request.url ?? '/', 'http://127.0.0.1');
  try {
    const [type, body] = pathname === '/v1/messages' ? model(sent.toString('latin1')) : await file(pathname);
    response.writeHead(200, { 'content-type': type, 'content-length': Buffer.byteLength(body) }).end(body);
  } catch (error) {
    response.writeHead(404).end(String(error));
  }
});

const mail = net.createServer({ noDelay: true }, (socket) => {
  let inData = false, tail = '';
  socket.setEncoding('latin1').on('error', () => {}).write('220 ready\r\n');
  socket.on('data', (chunk) => {
    tail = (tail + chunk).slice(-1000);
    if (!tail.endsWith(inData ? '\r\n.\r\n' : '\r\n')) return;
    const command = inData ? '' : tail.slice(0, 4).toUpperCase();
    [inData, tail] = [command === 'DATA', ''];
    socket.write(inData ? '354 go on\r\n' : command === 'QUIT' ? '221 bye\r\n' : '250 ok\r\n');
  });
});

await Promise.all([web, mail].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
console.log([web, mail].map((server) => /** @type {net.AddressInfo} */ (server.address()).port).join(' '));
