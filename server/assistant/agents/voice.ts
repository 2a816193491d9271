import type { GuardrailConfig } from '../../../shared/config/config.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { ModelStream } from '../../models/model.js';
import type { Screening, Screens } from '../guardrails/guardrails.js';
import { ScreenedStream } from '../guardrails/screened-stream.js';
import type { Member } from './team.js';
import type { TurnFacts } from './turn-facts.js';

export interface Listener extends ModelStream {
  end?(): void;
}

/** The one way for a turn's words to reach the customer: through the output rules, where there are any. */
export class Voice {
  readonly #guardrails: Screens;
  readonly #facts: TurnFacts;

  constructor(guardrails: Screens, facts: TurnFacts) {
    this.#guardrails = guardrails;
    this.#facts = facts;
  }

  /** Shows a model's text at this position as it passes the rules, until `signal` aborts or `end` is called. `say` completes it. */
  listen({ reply, key }: Scope, signal: AbortSignal, speaker?: Member): Listener {
    const shown = {
      append: (text: string): void => {
        if (!signal.aborted && text) reply.append(key, text);
      },
      takeBack: () => reply.remove(key),
    };
    // A warning changes nothing, so it can wait for the whole text.
    const rules = this.#outputRules(speaker).filter(({ fail_action }) => fail_action !== 'warn');
    if (rules.length === 0) return { signal, onText: shown.append, onReset: shown.takeBack };
    const screen = this.#guardrails.forStarts(this.#screening('output', rules, speaker));
    if (!screen) return { signal };
    let stream = new ScreenedStream(screen, shown);
    return {
      signal,
      onText: (text) => stream.write(text),
      onReset: () => {
        stream.close();
        shown.takeBack();
        stream = new ScreenedStream(screen, shown);
      },
      end: () => stream.close(),
    };
  }

  /** Shows `text` at this position. Throws `blocked`. */
  async say(scope: Scope, text: string, speaker?: Member): Promise<void> {
    if (!text.trim()) return;
    scope.reply.show({
      type: 'text',
      id: scope.key,
      text: await this.#screen(scope.at('#rules'), text, 'output', this.#outputRules(speaker), speaker),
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
    return this.#guardrails.screen(text, this.#screening(direction, rules, member));
  }

  #screening(direction: 'input' | 'output', rules: GuardrailConfig[], member?: Member): Screening {
    const { caller, conversationId } = this.#facts;
    return { direction, rules, caller, conversationId, agent: member?.name };
  }

  #outputRules(speaker: Member | undefined): GuardrailConfig[] {
    return [...(speaker?.config.guardrails.output ?? []), ...this.#facts.config.guardrails.output];
  }
}

function appliesToFiles({ type }: GuardrailConfig): boolean {
  return type !== 'max_length';
}
