import { MAX_FILES_PER_MESSAGE } from '../../../shared/limits.js';
import { shorten } from '../../../shared/words.js';
import type { Files, ModelFiles } from '../../conversations/files/files.js';
import type { ModelMessage, ModelRequest, Purpose } from '../../models/model.js';
import { tagged } from '../../platform/text/tags.js';
import type { TurnFacts } from './turn-facts.js';

const MAX_ATTACHED_CHARS = 20_000;
const READS_FILES: Purpose['kind'][] = ['agent', 'summarise', 'plan', 'custom'];

/** The files that a turn's models see. They are read inside a step and never journaled: an image is large. */
export class Attachments {
  readonly #files: Pick<Files, 'forModel'>;
  readonly #facts: TurnFacts;
  #own: Promise<ModelFiles> | undefined;
  #messages: Promise<ModelMessage[]> | undefined;

  constructor(files: Pick<Files, 'forModel'>, facts: TurnFacts) {
    this.#files = files;
    this.#facts = facts;
  }

  /** The text of the files that came with this message, as far as a model reads it. */
  async texts(): Promise<string[]> {
    return (await this.#readOwn()).texts.map(({ text }) => text);
  }

  /** The request's messages, with the files before the last that has the customer's role. */
  async addTo({ purpose, messages }: ModelRequest): Promise<ModelMessage[]> {
    const { input, history } = this.#facts;
    if (!READS_FILES.includes(purpose.kind) || input.files.length + (history.images?.length ?? 0) === 0)
      return messages;
    this.#messages ??= this.#asMessages();
    const at = messages.findLastIndex(({ role }) => role === 'user');
    return messages.toSpliced(Math.max(at, 0), 0, ...(await this.#messages));
  }

  /** A provider keeps nothing between requests, so earlier images go again, in the room that new ones leave. */
  async #asMessages(): Promise<ModelMessage[]> {
    const { input, history } = this.#facts;
    const own = await this.#readOwn();
    const room = MAX_FILES_PER_MESSAGE - own.images.length;
    const earlier = room > 0 ? (history.images ?? []).slice(-room) : [];
    const names = tagged('names', earlier.map(({ name }) => name).join('\n'));
    const messages: ModelMessage[] = [];
    if (earlier.length > 0) {
      const files = await this.#read(earlier.map(({ id }) => id));
      messages.push(messageOf(`The customer attached these images to earlier messages.\n${names}`, files));
    }
    if (input.files.length > 0) messages.push(messageOf('The customer attached these files.', own));
    return messages;
  }

  #readOwn(): Promise<ModelFiles> {
    this.#own ??= this.#read(this.#facts.input.files);
    return this.#own;
  }

  #read(ids: string[]): Promise<ModelFiles> {
    return this.#files.forModel(this.#facts.caller.tenant, this.#facts.conversationId, ids);
  }
}

function messageOf(opening: string, { images, texts }: ModelFiles): ModelMessage {
  const each = texts.map(({ name, text }) =>
    tagged('attachment', `${name}\n${shorten(text, Math.floor(MAX_ATTACHED_CHARS / texts.length))}`),
  );
  return { role: 'user', text: [opening, ...each].join('\n'), images };
}
