import type { ModelCall, ModelMessage, ModelToolResult, NumberedPassage } from '../../models/model.js';
import { fingerprint } from '../../platform/text/fingerprint.js';
import { untrusted } from '../../platform/text/tags.js';
import type { CallResult } from '../gateway/call-request.js';
import { resultText } from '../gateway/result-text.js';
import type { AgentModelRequest, AgentTurn } from './agent-turn.js';
import { Planner } from './planner.js';
import { SKILL_PREFIX } from './team.js';

const MAX_SAME_CALLS = 2;

/** The native tool-calling loop of one agent run. Its system prompt stays the same, as do its tools unless a sign-in or the page changes them. */
export class ToolLoop {
  /** Every call so far, for a summary if the loop ends with no answer. */
  readonly results: CallResult[] = [];
  readonly #turn: AgentTurn;
  #planner: Planner;
  readonly #opening: AgentModelRequest & { messages: ModelMessage[] };
  readonly #rounds: ModelMessage[] = [];
  /** How often each call has been asked for. A change makes every read worth making again. */
  readonly #asked = { reads: new Map<string, number>(), others: new Map<string, number>() };
  readonly #declined = new Set<string>();
  #ending: 'circling' | 'declined' | undefined;

  /** `planner` is `Planner.of(turn)`. */
  constructor(turn: AgentTurn, planner: Planner, agent: string, passages: NumberedPassage[] | undefined) {
    const { query, pastCalls, context, skills } = turn;
    this.#turn = turn;
    this.#planner = planner;
    this.#opening = {
      purpose: { kind: 'agent', agent, query, pastCalls, passages, timeZone: context?.timeZone, page: context },
      messages: turn.messages(passages),
      tools: [...this.#planner.offered, ...skills],
      stream: true,
    };
  }

  get request(): AgentModelRequest {
    return { ...this.#opening, messages: [...this.#opening.messages, ...this.#rounds] };
  }

  /** Resolves to the model's answer, or to nothing if it was stopped first. A round that waits on a card is not counted. */
  async run(maxRounds: number): Promise<string | undefined> {
    for (let counted = 0; counted < maxRounds && !this.#ending; ) {
      const { waits } = this.#turn;
      const before = [...this.#turn.tools];
      const { text, calls, raw } = await this.#turn.model(this.request);
      if (calls.length === 0) return text;
      this.#rounds.push({ role: 'assistant', text, calls, raw }, { role: 'tool', results: await this.#makeAll(calls) });
      const { tools } = this.#turn;
      const isChanged = tools.length !== before.length || tools.some((tool) => !before.includes(tool));
      const hasSignedIn =
        isChanged &&
        before.some(({ name, revealsTools }) => revealsTools && this.results.some(({ tool }) => tool === name));
      if (isChanged) await this.#offerNewTools(hasSignedIn);
      if (!hasSignedIn && this.#turn.waits === waits) counted++;
    }
    if (this.#ending !== 'declined') this.#turn.stopShort();
    return undefined;
  }

  /** Where the sign-in is all that has happened, the request is put again, as it would be had the tools been there. */
  async #offerNewTools(hasSignedIn: boolean): Promise<void> {
    this.#planner = await Planner.of(this.#turn);
    // A provider may have signed its reasoning together with the tools of that time.
    for (const round of this.#rounds) if (round.role === 'assistant') round.raw = undefined;
    this.#opening.tools = [...this.#planner.offered, ...this.#turn.skills];
    if (hasSignedIn && this.results.length === 1)
      this.#rounds.push({ role: 'user', text: untrusted(this.#turn.query) });
  }

  /** Reads that stand next to each other run at once. Anything else waits for what the model put before it. */
  async #makeAll(calls: ModelCall[]): Promise<ModelToolResult[]> {
    const results: Promise<ModelToolResult>[] = [];
    for (const call of calls.map((wrapped) => this.#planner.unwrap(wrapped))) {
      const isRead = this.#turn.tools.some(({ name, risk }) => name === call.name && risk === 'read');
      if (!isRead) await Promise.all(results);
      results.push(this.#make(call));
      if (!isRead) await Promise.all(results);
    }
    return Promise.all(results);
  }

  async #make(call: ModelCall): Promise<ModelToolResult> {
    const { id: callId, name, arguments: args, malformed, askUser } = call;
    const id = fingerprint([name, args]);
    const isRead = [...this.#turn.tools, ...this.#turn.skills].some(
      (tool) => tool.name === name && tool.risk === 'read',
    );
    const asked = isRead ? this.#asked.reads : this.#asked.others;
    const count = (asked.get(id) ?? 0) + 1;
    asked.set(id, count);
    // "No" is an answer: the same card is not put to the customer again.
    const ending = this.#declined.has(id) ? 'declined' : count > MAX_SAME_CALLS ? 'circling' : undefined;
    this.#ending ??= ending;
    const unsent = malformed ?? (ending && 'This very call has been made already.');
    if (unsent) {
      const ended = { outcome: 'invalid', reason: unsent } as const;
      return { callId, ...ended, content: resultText(ended) };
    }

    if (this.#planner.isFind(call))
      return { callId, outcome: 'done', content: resultText(await this.#planner.find(call)) };
    const isSkill = this.#turn.skills.some((skill) => skill.name === name);
    const results = isSkill
      ? await this.#turn.runSkill(name.slice(SKILL_PREFIX.length))
      : [await this.#turn.callTool(name, args, { askUser })];
    this.results.push(...results);
    const { outcome = 'done', reason, explained } = results.findLast((result) => result.outcome !== 'done') ?? {};
    if (outcome === 'declined') this.#declined.add(id);
    if (!isRead && (outcome === 'done' || outcome === 'unknown')) this.#asked.reads.clear();
    const content = results
      .map((result) => (isSkill ? `${result.tool}: ${resultText(result)}` : resultText(result)))
      .join('\n\n');
    return { callId, outcome, reason, explained, content: content || 'Done.' };
  }
}
