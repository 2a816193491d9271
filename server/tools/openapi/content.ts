import type { Json } from '../../../shared/json.js';
import { parseJsonExact } from '../../../shared/long-numbers.js';
import { runBySize } from '../../platform/offload/offload.js';
import { decodeText } from '../../platform/text/decode.js';
import { abridge } from '../contracts/abridge.js';
import type { Reader } from '../remote/messages.js';
import { mediaKind } from './binding.js';
import { isBinary } from './text.js';

const BINARY_TYPE = /^(image\/(?!svg)|audio|video|font|application\/(pdf|zip))/i;
const JSON_START = /^\s*[[{]/;

interface Answer extends Pick<Reader, 'wanted'> {
  bytes: Uint8Array;
  type: string;
  status: number;
}

/** What an answer's body holds, abridged if it is large. Undefined for an empty one. */
export async function contentOf(response: Response, reader: Reader): Promise<Json | undefined> {
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (bytes.length === 0) return undefined;
  const answer = { bytes, type: response.headers.get('content-type') ?? '', status: response.status };
  if (BINARY_TYPE.test(answer.type)) return described(answer);
  const job = { module: import.meta.url, run: readContent };
  return runBySize(job, { ...answer, wanted: reader.wanted }, bytes.length, reader);
}

export function readContent(answer: Answer): Json {
  const { bytes, type, wanted } = answer;
  // JSON is UTF-8 whatever its label, and is often sent as another type.
  const unlabelled = decodeText(bytes);
  const isJsonType = mediaKind(type) === 'json';
  const value = isJsonType || JSON_START.test(unlabelled) ? parseJsonExact(unlabelled) : undefined;
  if (value !== undefined) return abridge(value, wanted);
  const text = isJsonType || /json/i.test(type) ? unlabelled : decodeText(bytes, type);
  return isBinary(text) ? described(answer) : abridge(text);
}

function described({ status, type, bytes }: Answer): Json {
  return { status, content_type: type, bytes: bytes.length, notice: 'Binary content is left out.' };
}
