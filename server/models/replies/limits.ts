import { ProviderFailure } from '../failure.js';
import type { ModelCall, ModelReply } from '../model.js';
import { MAX_DEPTH } from '../wire/json.js';

/** All that is kept of one reply: its words, its reasoning and its calls. */
const MAX_REPLY_CHARS = 1_000_000;
/** What a call or a block costs beside its text, so that a reply holds at most a thousand. */
export const ENTRY_CHARS = 1000;
export const MAX_CALLS = 100;
/** For all of a reply's calls together. */
export const MAX_ARGUMENT_CHARS = 200_000;
/** What an object or a list costs beside its text: each is copied and checked several times on its way. */
const CONTAINER_CHARS = 10;
const MAX_NAME_CHARS = 500;
export const ARGUMENTS_TOO_LARGE = 'The arguments are too large or too deeply nested.';

/** A reply has passed a limit. Foyer hangs up, and takes it for one that was cut short. */
export class Runaway extends ProviderFailure {
  constructor(readonly chars = MAX_REPLY_CHARS) {
    super('its reply has no end', { retryable: false });
  }
}

/** Counts what a stream's reader keeps. */
export class ReplySize {
  #chars = 0;

  add(chars: number): void {
    this.#chars += chars;
    if (this.#chars > MAX_REPLY_CHARS) throw new Runaway();
  }
}

/** Calls past a limit are not run, and the model is told so. This holds for every provider, a site's own too. */
export function withBoundedCalls(reply: ModelReply): ModelReply {
  if (reply.stop !== 'tools') return { ...reply, calls: [] };
  let room = MAX_ARGUMENT_CHARS;
  const calls = reply.calls.slice(0, MAX_CALLS + 1).map((call, index) => {
    if (index === MAX_CALLS) {
      return unrun(call, `This call and all after it were not run. Make at most ${MAX_CALLS} calls at a time.`);
    }
    if (call.name.length > MAX_NAME_CHARS) return unrun(call, 'There is no such tool.');
    let chars = containersIn(call.arguments) * CONTAINER_CHARS;
    if (chars <= room) chars += JSON.stringify(call.arguments).length;
    if (chars > room || call.malformed === ARGUMENTS_TOO_LARGE) return unrun(call, ARGUMENTS_TOO_LARGE);
    room -= chars;
    return call;
  });
  if (calls.every((call, index) => call === reply.calls[index])) return reply;
  // The provider's own blocks still hold what was left out.
  return { ...reply, calls, raw: reply.raw && { ...reply.raw, content: null } };
}

/** Infinite for a value that is nested too deeply. */
function containersIn(value: unknown, depth = 0): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (depth === MAX_DEPTH) return Infinity;
  return Object.values(value).reduce<number>((sum, child) => sum + containersIn(child, depth + 1), 1);
}

function unrun({ id, name }: ModelCall, malformed: string): ModelCall {
  return { id, name: name.slice(0, MAX_NAME_CHARS), arguments: {}, malformed };
}
