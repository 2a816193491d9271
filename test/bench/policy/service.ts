import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { sendJson, serve } from '../../support/peers/serve.js';
import type { Database } from './database.js';
import type { Call } from './folder.js';
import { OPERATIONS } from './operations.js';

const schemaOf = (shape: z.ZodType) => z.toJSONSchema(shape, { target: 'openapi-3.0' });
const content = (shape: z.ZodType) => ({ 'application/json': { schema: schemaOf(shape) } });

const paths = Object.entries(OPERATIONS).map(([operationId, { summary, changes, takes, gives }]) => {
  const responses = { 200: { description: 'Done', content: content(gives) }, 404: { description: 'No such record' } };
  const parameters = Object.entries(takes).map(([name, shape]) => ({
    name,
    in: 'query',
    required: true,
    schema: schemaOf(shape),
  }));
  const requestBody = { required: true, content: content(z.object(takes)) };
  const shared = { operationId, summary, responses };
  return [`/${operationId}`, changes ? { post: { ...shared, requestBody } } : { get: { ...shared, parameters } }];
});
const DOCUMENT = { openapi: '3.0.3', info: { title: 'Shop', version: '1' }, paths: Object.fromEntries(paths) };

/** The shop's API, over whichever database it was last given. */
export async function startService() {
  let db: Database;
  let received: Call[] = [];
  const { url, close } = await serve(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, url);
    const name = pathname.slice(1);
    if (name === 'openapi.json') return sendJson(response, { ...DOCUMENT, servers: [{ url }] });
    const args = request.method === 'POST' ? await json(request) : Object.fromEntries(searchParams);
    if (request.method === 'POST') received.push({ name, arguments: args });
    const result = OPERATIONS[name]?.run(db, args);
    sendJson(response, result ?? { error: 'No such record' }, result ? 200 : 404);
  });
  return {
    documentUrl: `${url}/openapi.json`,
    close,
    /** Gives the list in which each change that arrives from now on is noted. */
    use(next: Database) {
      db = next;
      received = [];
      return received;
    },
  };
}
