import { isRecord, parseJson } from '../../../shared/json.js';
import { startOfBody } from './start-of-body.js';
import { clip } from './text.js';

/** Says in a phrase what a URL served, for a reviewer who expected something else there. */
export async function describeResponse(response: Response): Promise<string> {
  if (response.ok && response.headers.get('content-type')?.includes('text/event-stream')) {
    await response.body?.cancel();
    return 'an event stream, as an MCP server would serve (protocol "mcp_remote")';
  }
  const body = await startOfBody(response).catch(() => undefined);
  const found = body === undefined ? 'a body that could not be read' : describeText(body);
  if (response.ok) return found;
  const location = response.headers.get('location');
  return location ? `a redirect to ${clip(location, 200)}` : `HTTP ${response.status} with ${found}`;
}

export function describeText(text: string): string {
  const start = text.trimStart().slice(0, 4096);
  if (start === '') return 'an empty body';
  if (/^<(!doctype html|html|head|body)/i.test(start)) {
    const title = /<title[^>]*>([^<]+)</i.exec(start)?.[1];
    return title ? `an HTML page titled "${clip(title, 80)}"` : 'an HTML page';
  }
  if (/^(openapi|swagger):|^\{\s*"(openapi|swagger)"/m.test(start)) return describeDocument({ openapi: true });
  const document = parseJson(text);
  return document === undefined ? `text that begins "${clip(start, 80)}"` : describeDocument(document);
}

export function describeDocument(document: unknown): string {
  if (!isRecord(document)) return Array.isArray(document) ? 'a JSON array' : 'a bare JSON value';
  if ('openapi' in document || 'swagger' in document) return 'an OpenAPI document (protocol "sdk_api")';
  if ('openapi_url' in document) return 'an agent manifest (protocol "sdk_api")';
  if ('skills' in document && 'name' in document) return 'an A2A Agent Card (protocol "a2a_peer")';
  if ('jsonrpc' in document) return 'a JSON-RPC message, as an MCP server would send (protocol "mcp_remote")';
  const keys = Object.keys(document).slice(0, 6);
  return keys.length === 0 ? 'an empty JSON object' : `JSON with the keys ${clip(keys.join(', '), 120)}`;
}
