import type { Guardrails } from '../guardrails/guardrails.js';
import type { Scope } from '../journal/scope.js';
import type { Member } from './team.js';
import type { TurnFacts } from './turn-facts.js';

/** The one way for a turn's words to reach the customer: through the output rules, where there are any. */
export class Voice {
  readonly #guardrails: Pick<Guardrails, 'screen'>;
  readonly #facts: TurnFacts;

  constructor(guardrails: Pick<Guardrails, 'screen'>, facts: TurnFacts) {
    this.#guardrails = guardrails;
    this.#facts = facts;
  }

  /** A rule has to see the whole text, so text under a rule is held until it is complete. */
  mayStream(speaker: Member | undefined): boolean {
    return this.#facts.config.guardrails.output.length + (speaker?.config.guardrails.output.length ?? 0) === 0;
  }

  /** Shows `text` at this position. Throws `blocked`. */
  async say(scope: Scope, text: string, speaker?: Member): Promise<void> {
    if (!text.trim()) return;
    const rules = [...(speaker?.config.guardrails.output ?? []), ...this.#facts.config.guardrails.output];
    scope.reply.show({
      type: 'text',
      id: scope.key,
      text: await this.#screen(scope.at('#rules'), text, 'output', rules, speaker),
    });
  }

  /** An agent's answer that goes to another model call, under that agent's own rules. */
  pass(scope: Scope, text: string, speaker: Member): Promise<string> {
    return this.#screen(scope.at('#output-rules'), text, 'output', speaker.config.guardrails.output, speaker);
  }

  /** Throws `blocked` if the agent's input rules refuse the message. Its `redact` rules were applied before storing. */
  async admit(scope: Scope, listener: Member): Promise<void> {
    const rules = listener.config.guardrails.input.filter(({ fail_action }) => fail_action !== 'redact');
    await this.#screen(scope.at('#input-rules'), this.#facts.input.text, 'input', rules, listener);
  }

  async #screen(
    scope: Scope,
    text: string,
    direction: 'input' | 'output',
    rules: Member['config']['guardrails']['input'],
    member?: Member,
  ): Promise<string> {
    if (rules.length === 0) return text;
    const { caller, conversationId } = this.#facts;
    return scope.step({ kind: 'check', label: 'Guardrails' }, () =>
      this.#guardrails.screen(text, { direction, rules, caller, conversationId, agent: member?.name }),
    );
  }
}
