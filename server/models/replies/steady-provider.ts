import type { Logger } from 'pino';
import type { Usage } from '../../../shared/usage.js';
import { ProviderFailure } from '../failure.js';
import type { ModelProvider, ModelReply, ModelRequest, ModelSettings, ModelStream } from '../model.js';
import { callIds, wireHistory } from '../wire/history.js';
import { wireOutput } from '../wire/output.js';
import type { WireProvider } from '../wire/provider.js';
import { WireTools } from '../wire/tools.js';
import { HeldText } from './held-text.js';
import { Runaway } from './limits.js';
import { charsOf, isContextFull, shortened, smallerRequest } from './smaller-request.js';
import { settleWrittenJson } from './written-json.js';

const MAX_TEXT_CHARS = 200_000;
/** Nobody sees a routing call's text, so one that goes round in circles would look like a hang. */
const MAX_ROUTING_CHARS = 20_000;
const CHARS_PER_TOKEN = 4;
/** A reply that is cut off this soon, after a prompt this long, ran out of context and not of its own allowance. */
const CRAMPED = { input: 1000, output: 256 };

/** What every adapter needs around it: a request is made to fit, and a reply is bounded and fit to show. */
export class SteadyProvider implements ModelProvider {
  readonly embed: ModelProvider['embed'];
  readonly #wire: WireProvider;
  readonly #log: Logger;

  constructor(wire: WireProvider, log: Logger) {
    this.embed = wire.embed?.bind(wire);
    this.#wire = wire;
    this.#log = log;
  }

  async generate(
    model: string,
    whole: ModelRequest,
    settings: ModelSettings,
    stream: ModelStream,
  ): Promise<ModelReply> {
    const usage = { input: 0, output: 0 };
    for (let request = whole; ; ) {
      let smaller: ModelRequest | undefined;
      try {
        const reply = await this.#ask(model, request, settings, stream);
        usage.input += reply.usage.input;
        usage.output += reply.usage.output;
        smaller = isCramped(reply, settings) && reply.usage.input === usage.input ? shortened(request) : undefined;
        if (!smaller) return { ...reply, usage };
      } catch (error) {
        if (!(error instanceof ProviderFailure)) throw error;
        smaller = smallerRequest(request, error);
        if (!smaller) throw isContextFull(error) ? stillTooLarge(error) : error;
      }
      this.#log.info({ model, chars: charsOf(smaller.messages) }, 'A request did not fit the model; asking with less');
      stream.onReset?.();
      stream.onRequest?.(smaller);
      request = smaller;
    }
  }

  async #ask(model: string, request: ModelRequest, settings: ModelSettings, stream: ModelStream): Promise<ModelReply> {
    const maxChars = request.purpose.kind === 'route' ? MAX_ROUTING_CHARS : MAX_TEXT_CHARS;
    const show = (text: string): void => stream.onText?.(text);
    const words = request.schema ? undefined : new HeldText(show);
    let chars = 0;
    const onText = (text: string): void => {
      chars += text.length;
      if (chars > maxChars) throw new Runaway(chars);
      if (words) words.add(text);
      else show(text);
    };

    const { purpose, system, messages, schema } = request;
    const tools = new WireTools(request.tools ?? [], this.#wire.inputs);
    const output = schema && wireOutput(schema);
    const history = wireHistory(messages, tools.list.length > 0);
    const wired = { model, settings, purpose, system, history, tools, output, idOf: callIds(messages) };
    let reply: ModelReply;
    try {
      const { text, raw, ...rest } = await this.#wire.generate(wired, { signal: stream.signal, onText });
      reply = { ...rest, model, text: output ? output.read(text) : text };
      if (raw !== undefined) reply.raw = { model, content: raw };
    } catch (error) {
      if (!(error instanceof Runaway)) throw error;
      this.#log.warn({ model }, 'A reply passed the limit on its size, and was cut short');
      reply = { model, text: '', calls: [], stop: 'length', usage: estimate(request, error.chars) };
    }
    if (!words) return reply;

    const settled = words.isHolding
      ? settleWrittenJson(reply, words, { request, tools })
      : { ...reply, text: words.said + words.rest };
    if (settled.text.length > words.said.length) show(settled.text.slice(words.said.length));
    return settled;
  }
}

function isCramped({ stop, usage }: ModelReply, { max_tokens = Infinity }: ModelSettings): boolean {
  return stop === 'length' && usage.input >= CRAMPED.input && usage.output < Math.min(CRAMPED.output, max_tokens / 2);
}

function estimate({ system, messages, tools = [] }: ModelRequest, outputChars: number): Usage {
  const inputChars = system.length + charsOf(messages) + JSON.stringify(tools).length;
  return { input: Math.ceil(inputChars / CHARS_PER_TOKEN), output: Math.ceil(outputChars / CHARS_PER_TOKEN) };
}

function stillTooLarge({ message }: ProviderFailure): ProviderFailure {
  const advice = 'Shorten the prompt, grant fewer tools or give the model more context (for Ollama, context_tokens)';
  return new ProviderFailure(`the prompt, tools and question alone do not fit it. ${advice}. ${message}`, {
    retryable: false,
  });
}
