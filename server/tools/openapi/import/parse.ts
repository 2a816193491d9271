import { isUtf8 } from 'node:buffer';
import { FoyerError, messageOf } from '../../../../shared/errors.js';
import { isRecord, type JsonObject } from '../../../../shared/json.js';
import { mayHoldLongNumber, parseExact } from '../../../../shared/long-numbers.js';
import { shorten } from '../../../../shared/words.js';
import { decodeText, undecodedLine } from '../../../platform/text/decode.js';
import { withExactChoices } from '../../remote/exact-choices.js';
import { checkExtent } from '../../remote/extent.js';
import { YamlError, yamlDocuments } from '../../remote/yaml.js';
import { htmlTitle, isBinary, isHtml } from '../text.js';

export type Fields = Record<string, unknown>;

const MAX_VALUES = 5_000_000;
const MAGIC: [start: string, what: string][] = [
  ['%PDF', 'a PDF file'],
  ['PK\x03\x04', 'a ZIP archive'],
  ['\x1f\x8b', 'a gzip archive'],
];

export function notAnApi(source: string, found: string): FoyerError {
  return new FoyerError('invalid_contract', `${source} is not an OpenAPI document or a manifest. It is ${found}.`);
}

/** Reads JSON or YAML into an object, or says what it found in place of one. `source` names it in messages. */
export function parseDocument(content: string | Uint8Array, source: string, contentType?: string): Fields {
  const decoded = typeof content === 'string' ? content : textOf(content, contentType);
  if (typeof content !== 'string') {
    const start = Buffer.from(content.subarray(0, 4)).toString('latin1');
    const archive = MAGIC.find(([magic]) => start.startsWith(magic))?.[1];
    const binary = `binary data (${contentType ?? 'of no type'}), or UTF-16 with no byte order mark; save it as UTF-8`;
    if (archive || isBinary(decoded)) throw notAnApi(source, archive ?? binary);
  }
  // biome-ignore lint/suspicious/noControlCharactersInRegex: old Windows tools end a file with Ctrl-Z
  const text = unfenced(decoded.replace(/^\ufeff+/, '').replace(/\x1a\s*$/, ''));
  if (text.trim() === '') throw notAnApi(source, 'empty');
  if (isHtml(text)) {
    const title = htmlTitle(text);
    const viewer = /swagger-ui|redoc|scalar|rapidoc/i.test(text) ? '; submit the JSON or YAML file that it shows' : '';
    throw notAnApi(source, `an HTML page${title ? ` titled "${title}"` : ''}${viewer}`);
  }
  if (/^\s*</.test(text)) throw notAnApi(source, 'XML');

  const isJson = /^\s*(\[|\{|\/[/*])/.test(text);
  const line = typeof content === 'string' || isUtf8(content) ? undefined : undecodedLine(decoded);
  if (line) throw new FoyerError('invalid_contract', `${source} is not UTF-8 at line ${line}. Save it as UTF-8.`);

  const value = isJson ? parseJson(text, source) : parseYaml(text, source);
  if (Array.isArray(value)) throw notAnApi(source, 'a list');
  if (!isRecord(value)) throw notAnApi(source, `text that starts "${shorten(text.trim(), 60)}"`);
  checkExtent(value, source, MAX_VALUES);
  // Both parsers give nothing but JSON's types.
  return mayHoldLongNumber(text) ? withExactChoices(value as JsonObject) : value;
}

/** JSON is UTF-8, whatever its label. */
function textOf(bytes: Uint8Array, contentType: string | undefined): string {
  const unlabelled = decodeText(bytes);
  return /^\s*\{/.test(unlabelled) ? unlabelled : decodeText(bytes, contentType);
}

/** What an object is, when it is neither OpenAPI nor a manifest. */
export function identify(value: Fields): string {
  if (value.jsonrpc) return 'a JSON-RPC message; an MCP server is submitted as protocol "mcp_remote"';
  if (Array.isArray(value.skills)) return 'an A2A Agent Card; submit it as protocol "a2a_peer"';
  if (value.asyncapi) return 'an AsyncAPI document';
  if (value.swaggerVersion) return 'a Swagger 1 document; convert it to OpenAPI 2.0 or later';
  if (value.item && value.info) return 'a Postman collection; convert it to OpenAPI';
  if (value.paths) return 'an object with "paths" but no "openapi" or "swagger" version';
  const keys = Object.keys(value).slice(0, 8);
  return keys.length > 0 ? `an object with the keys ${shorten(keys.join(', '), 200)}` : 'an empty object';
}

/** Takes off the fence of a Markdown code block, keeping line numbers. */
function unfenced(text: string): string {
  const opening = /^\s*```\w*/.exec(text);
  const trimmed = text.trimEnd();
  return opening && trimmed.endsWith('```') ? trimmed.slice(opening[0].length, -3) : text;
}

function parseJson(text: string, source: string): unknown {
  try {
    return parseExact(text);
  } catch {
    // Editors allow comments and trailing commas. Blanking them keeps every position for the message below.
    const blank = (token: string): string => (token.startsWith('"') ? token : token.replace(/[^\n]/g, ' '));
    const strict = text
      .replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"|\/\/.*|\/\*[\s\S]*?\*\//g, blank)
      .replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"|,(?=\s*[\]}])/g, blank);
    try {
      return parseExact(strict);
    } catch (error) {
      const position = /position (\d+)/.exec(messageOf(error))?.[1];
      const line = position ? ` at line ${text.slice(0, Number(position)).split('\n').length}` : '';
      const reason = messageOf(error).replace(/ (in JSON )?at position.*/, '');
      const invalid = new FoyerError('invalid_contract', `${source} is not valid JSON${line}: ${reason}.`);
      try {
        const flowStyle = parseYaml(text, source);
        if (isRecord(flowStyle) && (flowStyle.openapi || flowStyle.swagger) && !/^\s*\{\s*"/.test(text))
          return flowStyle;
      } catch {
        throw invalid;
      }
      throw invalid;
    }
  }
}

function parseYaml(text: string, source: string): unknown {
  let documents: unknown[];
  try {
    documents = yamlDocuments(text);
  } catch (error) {
    const line = error instanceof YamlError ? ` at line ${error.line}` : '';
    let reason = messageOf(error);
    if (/:\u00a0|^ *\u00a0/m.test(text)) reason += ' (it has no-break spaces, which YAML does not count as spaces)';
    const start = shorten(text.trim().split(/[\r\n]/, 1)[0] ?? '', 60);
    throw new FoyerError('invalid_contract', `${source} is not valid YAML${line}: ${reason}. It starts "${start}".`);
  }
  if (documents.length > 1) throw notAnApi(source, `${documents.length} YAML documents in one file`);
  return documents[0];
}
