import type { FormField } from '../../../shared/cards.js';
import type { GuardrailConfig, TenantConfig } from '../../../shared/config/config.js';
import { FoyerError } from '../../../shared/errors.js';
import { isJsonObject, type Json, type JsonObject } from '../../../shared/json.js';
import type { PageContext } from '../../../shared/requests.js';
import type { Caller } from '../../../shared/user.js';
import type { AttachedText } from '../../conversations/files/files.js';
import type { Guardrails } from './guardrails.js';
import { redactPii } from './redact-pii.js';

const REFUSED_VALUE = 'cannot be accepted in this chat';

interface InputPlace {
  config: TenantConfig;
  caller: Caller;
  conversationId: string;
  /** The agents that are known to get it. */
  agents?: string[];
}

/** Turns whatever a customer hands in into what may be stored. Each method throws `blocked`. */
export class InputScreen {
  readonly #guardrails: Pick<Guardrails, 'screen'>;
  readonly #place: InputPlace;
  readonly #rules: GuardrailConfig[];

  /** Any agent may come to read the conversation, so every agent's `redact` rules apply; its others wait until it is picked. */
  constructor(guardrails: Pick<Guardrails, 'screen'>, place: InputPlace) {
    const { config, agents = [] } = place;
    const ofAgents = Object.entries(config.agents).flatMap(([name, agent]) =>
      agent.guardrails.input.filter(({ fail_action }) => fail_action === 'redact' || agents.includes(name)),
    );
    this.#guardrails = guardrails;
    this.#place = place;
    this.#rules = [...config.guardrails.input, ...ofAgents];
  }

  get hasRules(): boolean {
    return this.#rules.length > 0;
  }

  text(text: string, rules = this.#rules): Promise<string> {
    const { caller, conversationId } = this.#place;
    return this.#guardrails.screen(text, { direction: 'input', rules, caller, conversationId });
  }

  /** A message that answers a form starts no turn, so the rules that wait for its agents to be picked apply here. */
  async typedAnswer(text: string, agents: string[]): Promise<void> {
    const rules = agents.flatMap((name) => this.#place.config.agents[name]?.guardrails.input ?? []);
    await this.text(
      text,
      rules.filter(({ fail_action }) => fail_action !== 'redact'),
    );
  }

  async context(context: PageContext | undefined): Promise<PageContext | undefined> {
    // Redaction changes strings, and never the shape.
    return context && this.hasRules ? ((await this.#withoutPii(context as Json)) as PageContext) : context;
  }

  /** `max_length` is about what people type, and would refuse nearly every document. */
  async file({ name, text, source }: AttachedText): Promise<AttachedText> {
    const rules = this.#rules.filter(({ type }) => type !== 'max_length');
    const [, stem = '', ending = ''] = /^(.*?)(\.[a-z]{1,5})?$/is.exec(name) ?? [];
    const passed = text && (await this.text(text, rules));
    // Without its zero bytes, a file in UTF-16 shows its digits too.
    const written = source?.replaceAll('\0', '') ?? '';
    const isClean = (await this.#withoutPii(written)) === written;
    return { name: `${await this.#withoutPii(stem)}${ending}`, text: passed, source: isClean ? source : undefined };
  }

  /** The values that the customer typed. A choice from a list, or a value that the form came with, is not theirs. */
  async form(fields: FormField[], values: JsonObject): Promise<JsonObject> {
    const screened = { ...values };
    for (const { name, label, type, value: offered } of fields) {
      const value = Object.hasOwn(values, name) ? (values[name] ?? '') : '';
      const isTyped = type !== 'select' && type !== 'multiselect' && type !== 'boolean';
      if (!isTyped || value === '' || JSON.stringify(value) === JSON.stringify(offered)) continue;
      try {
        screened[name] = await this.#value(value);
      } catch {
        const problems = [{ path: name, message: REFUSED_VALUE }];
        throw new FoyerError('blocked', `What is in "${label}" ${REFUSED_VALUE}.`, { problems });
      }
    }
    return screened;
  }

  /** Anything but text is checked as its JSON, and is refused if redaction leaves no JSON, as with a number. */
  async #value(value: Json): Promise<Json> {
    if (typeof value === 'string') return this.text(value);
    const json = JSON.stringify(value);
    const screened = await this.text(json);
    return screened === json ? value : JSON.parse(screened);
  }

  async #withoutPii(value: Json): Promise<Json> {
    if (Array.isArray(value)) return Promise.all(value.map((item) => this.#withoutPii(item)));
    if (isJsonObject(value)) {
      const entries = Object.entries(value).map(async ([key, inner]) => [key, await this.#withoutPii(inner)]);
      return Object.fromEntries(await Promise.all(entries));
    }
    if (typeof value !== 'string') return value;
    // An address carries an email as kim%40example.com.
    const decoded = value.replace(/%[2-7][\da-f]/gi, decodeURIComponent);
    let redacted = decoded;
    for (const { type, fail_action, config } of this.#rules) {
      if (type === 'pii_detection' && fail_action !== 'warn') redacted = await redactPii(redacted, config);
    }
    return redacted === decoded ? value : redacted;
  }
}
