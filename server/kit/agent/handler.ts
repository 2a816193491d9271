import { randomUUID } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Preview } from '../../../shared/cards.js';
import { type ErrorCode, errorToWire, FoyerError } from '../../../shared/errors.js';
import { isRecord, type JsonObject } from '../../../shared/json.js';
import { NUMBER_MARK, parseJsonExact, unmarked, withBareNumbers } from '../../../shared/long-numbers.js';
import { defaultsOf } from '../../assistant/gateway/form-fields.js';
import { forCode, withNumbersAt } from '../../platform/schemas/number-readings.js';
import type { Judge } from '../../platform/schemas/validator.js';
import { contentsOf } from '../../tools/contracts/abridge.js';
import type { Tool, ToolContext } from '../../tools/local/define-tool.js';
import { type AgentManifest, manifestOf, openApiOf } from './documents.js';
import { createVerifier, type VerifierOptions } from './verifier.js';

export interface AgentHandlerOptions extends Omit<VerifierOptions, 'agentId'> {
  manifest: AgentManifest;
  tools: Tool[];
  /** The start of every request's path, where no framework has taken it off. Default: none. */
  path?: string;
  /** Gets what a tool throws, other than a `ToolError`. Default: `console.error`. */
  onError?(error: unknown): void;
}

/** For `http.createServer` or Express. Other paths go to `next`, or get a 404. It never rejects. */
export type AgentHandler = (request: IncomingMessage, response: ServerResponse, next?: () => void) => Promise<void>;

const MAX_BODY_BYTES = 2 ** 20;
const TOOL_NAME = /^[A-Za-z][\w-]{0,54}$/;

/** All are 4xx, which tells Foyer that the tool did not run. */
const STATUSES: Partial<Record<ErrorCode, number>> = {
  invalid_request: 400,
  invalid_token: 401,
  forbidden: 403,
  sign_in_required: 403,
  not_found: 404,
  too_large: 413,
  unreachable: 424,
};

/** Serves `/manifest.json`, `/openapi.json`, and each tool at `POST /tools/<name>`. */
export function createAgentHandler(options: AgentHandlerOptions): AgentHandler {
  const { manifest, onError = console.error } = options;
  const verify = createVerifier({ ...options, agentId: manifest.agent_id });
  const tools = byName(options.tools);
  const documents = new Map([
    ['/manifest.json', manifestOf(manifest)],
    ['/openapi.json', openApiOf(manifest, options.tools)],
  ]);
  const prefix = options.path?.replace(/\/$/, '') ?? '';
  const judges = new Map<Tool, Judge>();

  async function admit(request: IncomingMessage, tool: Tool, signal: AbortSignal): Promise<[JsonObject, ToolContext]> {
    const caller = await verify(request.headers.authorization);
    if (tool.require_sign_in && !caller.user.signedIn) {
      throw new FoyerError('sign_in_required', 'The customer must sign in to the site first.');
    }
    const { value: given, numbers: bare } = unmarked(await readArguments(request));
    const args = { ...defaultsOf(tool.input_schema ?? {}), ...given };
    const { boundedJudge } = await import('../../platform/schemas/validator.js');
    const judge = judges.get(tool) ?? boundedJudge(tool.input_schema ?? {});
    judges.set(tool, judge);
    const { problems, numbers } = judge(args, bare);
    if (problems.length > 0) throw new FoyerError('invalid_request', 'The arguments are not valid.', { problems });
    return [withNumbersAt(args, numbers, forCode), { ...caller, ...contextOf(request), signal }];
  }

  async function serve(
    request: IncomingMessage,
    response: ServerResponse,
    tool: Tool,
    preview: boolean,
  ): Promise<void> {
    const controller = new AbortController();
    // An action that has begun is left to finish, whoever is still listening.
    if (preview || tool.risk === 'read') response.once('close', () => response.writableEnded || controller.abort());
    let admitted = false;
    try {
      const [args, context] = await admit(request, tool, controller.signal);
      admitted = true;
      reply(response, 200, (await (preview ? tool.preview?.(args, context) : tool.run(args, context))) ?? null);
    } catch (error) {
      if (!admitted && error instanceof FoyerError && STATUSES[error.code]) {
        return reply(response, STATUSES[error.code] ?? 400, { error: errorToWire(error) });
      }
      // By name, since the tool may come from another copy of this package.
      if (error instanceof Error && error.name === 'ToolError') {
        return reply(response, 422, { error: { code: 'refused', message: error.message } });
      }
      reply(response, 500, { error: { code: 'internal', message: 'The tool failed.' } });
      onError(error);
    }
  }

  return async (request, response, next) => {
    const [full = ''] = (request.url ?? '').split('?');
    const path = full.startsWith(prefix) ? full.slice(prefix.length) : '';
    const document = documents.get(path);
    if (document && (request.method === 'GET' || request.method === 'HEAD')) return reply(response, 200, document);
    const [, name = '', preview] = /^\/tools\/([^/]+)(\/preview)?$/.exec(path) ?? [];
    const tool = tools.get(name);
    if (tool && request.method === 'POST' && (!preview || tool.preview)) {
      return serve(request, response, tool, preview !== undefined);
    }
    if (next) return next();
    reply(response, 404, { error: { code: 'not_found', message: `The manifest is at ${prefix}/manifest.json.` } });
  };
}

function byName(tools: Tool[]): Map<string, Tool> {
  const named = new Map<string, Tool>();
  for (const tool of tools) {
    if (!TOOL_NAME.test(tool.name) || tool.name.endsWith('__preview')) {
      const rule = 'Use a letter, then up to 54 letters, digits, "_" or "-", and do not end with "__preview".';
      throw new FoyerError('invalid_config', `"${tool.name}" cannot be a tool's name. ${rule}`);
    }
    if (named.has(tool.name)) throw new FoyerError('invalid_config', `Two tools are named "${tool.name}".`);
    named.set(tool.name, tool);
  }
  return named;
}

async function readArguments(request: IncomingMessage): Promise<JsonObject> {
  // A framework's body parser may have read the stream already.
  const body = request.readableEnded && 'body' in request ? request.body : parseJsonExact(await readText(request));
  if (!isRecord(body)) throw new FoyerError('invalid_request', 'The body must be a JSON object of arguments.');
  // It came from JSON text.
  return body as JsonObject;
}

async function readText(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MAX_BODY_BYTES) throw new FoyerError('too_large', 'The arguments are larger than 1 MB.');
  return Buffer.concat(chunks).toString() || '{}';
}

function contextOf({ headers }: IncomingMessage): Pick<ToolContext, 'conversationId' | 'idempotencyKey' | 'preview'> {
  const preview = parseJsonExact(Buffer.from(String(headers['foyer-preview'] ?? ''), 'base64url').toString());
  return {
    conversationId: String(headers['foyer-conversation'] ?? ''),
    idempotencyKey: String(headers['idempotency-key'] ?? randomUUID()),
    // Foyer returns what this agent's own preview said.
    ...(isRecord(preview) && { preview: preview as Preview }),
  };
}

function reply(response: ServerResponse, status: number, body: unknown): void {
  const text = withBareNumbers(
    JSON.stringify(body, (_key, value: unknown) => {
      if (typeof value !== 'bigint') return typeof value === 'object' && value !== null ? contentsOf(value) : value;
      return Number.isSafeInteger(Number(value)) ? Number(value) : NUMBER_MARK + value;
    }),
  );
  if (status === 401) response.setHeader('www-authenticate', 'Bearer error="invalid_token"');
  response.writeHead(status, { 'content-type': 'application/json; charset=utf-8' }).end(text);
}
