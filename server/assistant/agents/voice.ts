import type { GuardrailConfig } from '../../../shared/config/config.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { Guardrails } from '../guardrails/guardrails.js';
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

  /** Throws `blocked` if the agent's input rules refuse the message or its files. Its `redact` rules ran before storing. */
  async admit(scope: Scope, listener: Member, attached: () => Promise<string[]>): Promise<void> {
    const rules = listener.config.guardrails.input.filter(({ fail_action }) => fail_action !== 'redact');
    await this.#screen(scope.at('#input-rules'), this.#facts.input.text, 'input', rules, listener);
    const forFiles = rules.filter(appliesToFiles);
    if (forFiles.length === 0 || this.#facts.input.files.length === 0) return;
    await scope.at('#file-rules').step({ kind: 'check', label: 'Guardrails' }, async () => {
      for (const text of await attached()) await this.#check(text, 'input', forFiles, listener);
    });
  }

  /** Whether the agent's input rules refuse this part of a file, which may have come with any message. Takes no step. */
  async blocks(listener: Member, text: string): Promise<boolean> {
    const rules = listener.config.guardrails.input.filter(
      (rule) => rule.fail_action === 'block' && appliesToFiles(rule),
    );
    if (rules.length === 0) return false;
    return this.#check(text, 'input', rules, listener).then(
      () => false,
      () => true,
    );
  }

  async #screen(
    scope: Scope,
    text: string,
    direction: 'input' | 'output',
    rules: GuardrailConfig[],
    member?: Member,
  ): Promise<string> {
    if (rules.length === 0) return text;
    return scope.step({ kind: 'check', label: 'Guardrails' }, () => this.#check(text, direction, rules, member));
  }

  #check(text: string, direction: 'input' | 'output', rules: GuardrailConfig[], member?: Member): Promise<string> {
    const { caller, conversationId } = this.#facts;
    return this.#guardrails.screen(text, { direction, rules, caller, conversationId, agent: member?.name });
  }
}

function appliesToFiles({ type }: GuardrailConfig): boolean {
  return type !== 'max_length';
}
