import { isRecord, parseJson } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';

const MAX_CHARS = 300;
const NO_REASON = 'These details were not accepted. Please check them.';
/** What an adapter puts around an agent's own words, for the model. */
const FRAME =
  /^(?:The agent answered )?HTTP \d{3}[^:]*(?:\(Retry-After: [^)]*\))?:? ?|^MCP error -?\d+: | \((?:MCP|A2A) error -?\d+\)$/g;
/** Where error bodies keep their sentence: RFC 9457, JSON:API, FastAPI and the common hand-made shapes. */
const SENTENCE_KEYS = ['detail', 'message', 'msg', 'error_description', 'errors', 'error', 'reason', 'title'];
const CODE_LIKE = /[{}\\^]|\]\s*[+*$]|^\w*_\w*$|\n\s+at /;

/** A tool's refusal for the customer: its own sentence, with no status line, JSON or expression. */
export function plainReason(reason: string): string {
  const said = reason.replace(FRAME, '').trim();
  const sentence = /^[[{]/.test(said) ? sentenceIn(parseJson(said)) : said;
  return sentence && !CODE_LIKE.test(sentence) ? shorten(sentence, MAX_CHARS) : NO_REASON;
}

function sentenceIn(body: unknown): string | undefined {
  if (typeof body === 'string') return body;
  const inner = Array.isArray(body) ? body : isRecord(body) ? SENTENCE_KEYS.map((key) => body[key]) : [];
  return inner.map(sentenceIn).find(Boolean);
}
