import type { Logger } from 'pino';
import type { GuardrailConfig } from '../../../shared/config/config.js';
import { FoyerError } from '../../../shared/errors.js';
import type { JsonObject } from '../../../shared/json.js';
import type { Caller, User } from '../../../shared/user.js';
import { Deadline } from '../../conversations/journal/deadline.js';
import type { Events } from '../../platform/events/events.js';
import { redactPii } from './redact-pii.js';
import type { ScreenStart } from './screened-stream.js';
import { atOnce, beforeOpenPii, behind, type Settle } from './settled.js';

const TIMEOUT_MS = 10_000;

export interface GuardrailContext {
  direction: 'input' | 'output';
  tenant: string;
  user: User;
  conversationId: string;
  /** The rule's `config`. */
  config: JsonObject;
  signal: AbortSignal;
}

/** True passes. `redacted` is what `fail_action: redact` puts in the text's place. */
export type GuardrailVerdict = boolean | { passed: boolean; redacted?: string };

/** One that throws, or takes more than ten seconds, has failed the text. */
export interface Guardrail {
  (text: string, context: GuardrailContext): GuardrailVerdict | Promise<GuardrailVerdict>;
  /**
   * Lets replies stream: the most characters at a stretch that it can find fault with. It is then also called with the
   * reply so far, whose last `lookahead` characters are held back. Default: the reply is held until it is complete.
   */
  lookahead?: number;
}

export interface Screening {
  direction: 'input' | 'output';
  rules: GuardrailConfig[];
  caller: Caller;
  conversationId: string;
  agent?: string;
}

const max_length: Guardrail = (text, { config }) => {
  const characters = [...text];
  const max = Number(config.max_characters);
  return { passed: characters.length <= max, redacted: characters.slice(0, max).join('') };
};

const pii_detection: Guardrail = async (text, { config, signal }) => {
  const redacted = await redactPii(text, config, signal);
  return { passed: redacted === text, redacted };
};

const BUILT_IN_SETTLING = new Map<Guardrail, Settle>([
  [max_length, atOnce],
  [pii_detection, beforeOpenPii],
]);

/** What a turn needs of the guardrails. */
export type Screens = Pick<Guardrails, 'screen' | 'forStarts'>;

/** Runs a tenant's or an agent's rules over a text. A rule that cannot be run counts as failed. */
export class Guardrails {
  #registered = new Map<string, Guardrail>(Object.entries({ max_length, pii_detection }));
  readonly #events: Pick<Events, 'raise'>;
  readonly #log: Logger;

  constructor(events: Pick<Events, 'raise'>, log: Logger) {
    this.#events = events;
    this.#log = log;
  }

  /** The same guardrails, with their events sent elsewhere. */
  reportingTo(events: Pick<Events, 'raise'>): Screens {
    const twin = new Guardrails(events, this.#log);
    twin.#registered = this.#registered;
    return twin;
  }

  get names(): string[] {
    return [...this.#registered.keys()];
  }

  register(guardrails: Record<string, Guardrail> = {}): void {
    for (const [name, guardrail] of Object.entries(guardrails)) {
      if (typeof guardrail !== 'function')
        throw new FoyerError('invalid_config', `guardrails.${name} must be a function.`);
      const { lookahead = 1 } = guardrail;
      if (!Number.isInteger(lookahead) || lookahead < 1)
        throw new FoyerError('invalid_config', `guardrails.${name}.lookahead must be a number of characters, from 1.`);
      this.#registered.set(name, guardrail);
    }
  }

  /** Resolves to the text that may go on. Throws `blocked`. */
  async screen(text: string, screening: Screening): Promise<string> {
    const { direction, caller, conversationId, agent } = screening;
    let passed = text;
    for (const rule of screening.rules) {
      const verdict = await this.#judge(passed, rule, screening);
      if (verdict.passed) continue;
      const action = rule.fail_action === 'redact' && typeof verdict.redacted !== 'string' ? 'block' : rule.fail_action;
      this.#log.warn(
        { tenant: caller.tenant, conversation: conversationId, direction, rule: rule.type, action },
        'A guardrail was triggered',
      );
      void this.#events.raise(caller.tenant, 'guardrail', {
        direction,
        rule: rule.type,
        action,
        conversationId,
        agent,
      });
      if (action === 'block') throw new FoyerError('blocked', 'This message cannot be accepted. Please reword it.');
      if (action === 'redact') passed = verdict.redacted ?? '';
    }
    return passed;
  }

  /** A way to screen a text that is still being written, unless a rule has to see it whole. It raises no events. */
  forStarts(screening: Screening): ScreenStart | undefined {
    const stages: ScreenStart[] = [];
    for (const rule of screening.rules) {
      const settle = this.#settlingOf(rule.type);
      if (!settle) return undefined;
      const judge = async (text: string): Promise<string | undefined> => {
        const { passed, redacted } = await this.#judge(text, rule, screening);
        if (passed) return text;
        return rule.fail_action === 'redact' && typeof redacted === 'string' ? redacted : undefined;
      };
      stages.push((start) => settle(start, judge));
    }
    return async (start) => {
      let passed: string | undefined = start;
      for (const stage of stages) passed &&= await stage(passed);
      return passed;
    };
  }

  #settlingOf(type: string): Settle | undefined {
    const guardrail = this.#registered.get(type);
    if (guardrail?.lookahead) return behind(guardrail.lookahead);
    return guardrail && BUILT_IN_SETTLING.get(guardrail);
  }

  async #judge(
    text: string,
    { type, config }: GuardrailConfig,
    { direction, caller, conversationId }: Screening,
  ): Promise<Exclude<GuardrailVerdict, boolean>> {
    try {
      const guardrail = this.#registered.get(type);
      if (!guardrail) throw new Error(`No guardrail "${type}" is registered on this process.`);
      const verdict = await new Deadline(TIMEOUT_MS).run(async ({ signal }) =>
        guardrail(text, { direction, ...caller, conversationId, config, signal }),
      );
      return typeof verdict === 'boolean'
        ? { passed: verdict }
        : { passed: verdict.passed === true, redacted: verdict.redacted };
    } catch (error) {
      this.#log.error({ err: error, tenant: caller.tenant, rule: type }, 'A guardrail could not be run');
      return { passed: false };
    }
  }
}
