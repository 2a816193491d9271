import { untrusted } from '../../platform/text/tags.js';
import type { ProviderFailure } from '../failure.js';
import type { ModelMessage, ModelRequest } from '../model.js';

const CONTEXT_FULL =
  /context[ _-]?(length|size|window|limit)|(prompt|input) is too (long|large)|maximum (prompt|input) length|token count.*exceeds|too many (input )?tokens|reduce the length|input tokens exceed|`inputs` tokens/i;
const ABOUT_IMAGES = /image|vision|multi.?modal|mmproj/i;
const UNSEEN_IMAGE = '[The customer attached an image, which you cannot see.]';
const DROPPED: ModelMessage = { role: 'user', text: '(Earlier messages are left out, for lack of room.)' };
const CUT = '\n[… Part of this is left out, for lack of room. …]\n';
/** Each step aims to keep this share of the messages. */
const KEPT_SHARE = 0.6;
/** At this length a cut text is still shorter than it was, notice included. */
const SHORTEST_CUT = 400;

export function isContextFull({ status = 400, message }: ProviderFailure): boolean {
  return status === 413 || ([400, 422, 500].includes(status) && CONTEXT_FULL.test(message));
}

/** What to ask after this refusal; undefined if asking for less cannot help. */
export function smallerRequest(request: ModelRequest, failure: ProviderFailure): ModelRequest | undefined {
  const { status = 0, message } = failure;
  // llama.cpp and Ollama refuse an image with a 500.
  const blamesImages = status === 413 || ([400, 404, 415, 422, 500].includes(status) && ABOUT_IMAGES.test(message));
  return (
    (blamesImages ? withoutImages(request) : undefined) ?? (isContextFull(failure) ? shortened(request) : undefined)
  );
}

/**
 * The oldest history goes first. Then the longest notes and results lose their middles, and last the images go. The
 * model is told of each. The system prompt, the question and the calls that followed it always stay.
 */
export function shortened(request: ModelRequest): ModelRequest | undefined {
  const messages = withoutOldHistory(request) ?? withLongTextsCut(request);
  return messages ? { ...request, messages } : withoutImages(request);
}

function withoutImages(request: ModelRequest): ModelRequest | undefined {
  if (!request.messages.some((message) => message.role === 'user' && message.images?.length)) return undefined;
  const messages = request.messages.map((message): ModelMessage => {
    if (message.role !== 'user' || !message.images?.length) return message;
    return { role: 'user', text: [...message.images.map(() => UNSEEN_IMAGE), message.text].join('\n\n') };
  });
  return { ...request, messages };
}

function withoutOldHistory(request: ModelRequest): ModelMessage[] | undefined {
  const messages = request.messages.filter((message) => message !== DROPPED);
  const asked = questionIn({ ...request, messages });
  const historyEnd = messages.slice(0, Math.max(asked, 0)).findLastIndex(({ role }) => role !== 'user') + 1;
  if (historyEnd === 0) return undefined;
  const sizes = messages.map((message) => textsOf(message).reduce((sum, text) => sum + text.length, 0));
  let excess = sizes.reduce((sum, size) => sum + size) * (1 - KEPT_SHARE);
  let start = 0;
  do excess -= sizes[start++] ?? 0;
  while (start < historyEnd && (excess > 0 || messages[start]?.role !== 'user'));
  return [DROPPED, ...messages.slice(start)];
}

function withLongTextsCut(request: ModelRequest): ModelMessage[] | undefined {
  const { messages } = request;
  const question = messages[questionIn(request)];
  const others = messages.filter((message) => message !== question);
  const longest = others.flatMap(textsOf).reduce((most, text) => Math.max(most, text.length), 0);
  const max = Math.floor(longest * KEPT_SHARE);
  if (max < SHORTEST_CUT) return undefined;
  const cut = (text: string): string =>
    text.length <= max ? text : text.slice(0, max / 3) + CUT + text.slice(-max / 2);
  return messages.map((message): ModelMessage => {
    if (message === question) return message;
    if (message.role !== 'tool') return { ...message, text: cut(message.text) };
    return { ...message, results: message.results.map((result) => ({ ...result, content: cut(result.content) })) };
  });
}

/** Findings or results may follow the question in the customer's role. */
function questionIn({ messages, purpose }: ModelRequest): number {
  const forms = 'query' in purpose ? [purpose.query, untrusted(purpose.query)] : [];
  const exact = messages.findLastIndex((message) => message.role === 'user' && forms.includes(message.text));
  return exact >= 0 ? exact : messages.findLastIndex(({ role }) => role === 'user');
}

function textsOf(message: ModelMessage): string[] {
  return message.role === 'tool' ? message.results.map(({ content }) => content) : [message.text];
}

export function charsOf(messages: ModelMessage[]): number {
  return messages.flatMap(textsOf).reduce((sum, text) => sum + text.length, 0);
}
