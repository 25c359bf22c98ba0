// The official TypeScript SDK's tool runner. Usage: node client.mjs [eager] <workload> <base URL>
import Anthropic from '@anthropic-ai/sdk';
import { betaZodTool } from '@anthropic-ai/sdk/helpers/beta/zod';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';

const [workload, baseURL] = process.argv.slice(-2);
const PAGE = 'She said "naïve café" to 世界, then saved C:\\tmp\\notes1.md.\n'.repeat(128);
let calls = 0;

/** @type {(name: string, description: string, shape: z.ZodRawShape, run: (input: any) => string | Promise<string>) => ReturnType<typeof betaZodTool<any>>} */
const tool = (name, description, shape, run) =>
  betaZodTool({ name, description, inputSchema: z.object(shape), run: (input) => (calls++, run(input)) });
const tools = [
  ...Array.from({ length: 18 }, (_, i) => tool(`search_${String(i).padStart(2, '0')}`, "Search a customer's orders.", {
    customer_id: z.string().describe("The customer's ID."),
    status_filter: z.enum(['pending', 'shipped', 'delivered', 'cancelled']).optional().describe('Only orders with this status.'),
    limit: z.uint32().optional().describe('Maximum number of orders.'),
  }, ({ customer_id, limit }) => `${customer_id}:${limit ?? 20}`)),
  tool('read_file', 'Read part of a file.', {
    path: z.string().describe('Path of the file.'),
    offset: z.uint32().optional().describe('First byte to read.'),
    max_bytes: z.uint32().optional().describe('Maximum number of bytes.'),
  }, () => PAGE),
  tool('write_file', 'Write a file.', {
    path: z.string().describe('Path of the file.'),
    content: z.string().describe('Text to write.'),
    append: z.boolean().optional().describe('Append instead of replacing.'),
  }, ({ content }) => String(content.length)),
  tool('slow_lookup', 'Look up a key.', {
    key: z.string().describe('Key to look up.'),
    delay_ms: z.uint32().describe('Time the lookup takes.'),
    region: z.string().optional().describe('Region to ask.'),
    fresh: z.boolean().optional().describe('Skip the cache.'),
  }, ({ key, delay_ms }) => sleep(delay_ms, key)),
];
const client = new Anthropic({ apiKey: 'test', baseURL, maxRetries: 0 });

/** @returns {Promise<number>} The bytes of final text. */
async function conversation() {
  const params = { model: 'claude-sonnet-4-6', max_tokens: 1024, tools, max_iterations: 250, messages: [{ role: /** @type {const} */ ('user'), content: 'go' }] };
  if (!['w3a', 'w3b', 'w5'].includes(workload)) {
    const [block] = (await client.beta.messages.toolRunner(params)).content;
    return block.type === 'text' ? block.text.length : 0;
  }
  let size = 0;
  for await (const stream of client.beta.messages.toolRunner({ ...params, stream: true, runToolsEagerly: process.argv.includes('eager') })) {
    await stream.on('text', (text) => { size += text.length; }).done();
  }
  return size;
}

const sizes = workload === 'w4' ? await Promise.all(Array.from({ length: 1000 }, conversation)) : [];
if (workload !== 'w4') for (let i = 0; i < (workload === 'w1' ? 500 : 1); i++) sizes.push(await conversation());
console.log(calls, sizes.reduce((a, b) => a + b));
