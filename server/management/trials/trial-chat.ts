import { setTimeout as sleep } from 'node:timers/promises';
import type { ApprovalDecision } from '../../../shared/admin/approvals.js';
import type { StandIns, Trial, TrialAnswer, TrialMessage } from '../../../shared/admin/trials.js';
import { waitingCard } from '../../../shared/admin/waiting-card.js';
import { FoyerError } from '../../../shared/errors.js';
import type { Guardrails } from '../../assistant/guardrails/guardrails.js';
import { InputScreen } from '../../assistant/guardrails/screen-input.js';
import { decide } from '../../assistant/turns/approvals.js';
import { findPendingCard } from '../../assistant/turns/card-answer.js';
import type { Inbox } from '../../assistant/turns/inbox.js';
import type { Turns } from '../../assistant/turns/turns.js';
import { pendingApprovals } from '../../conversations/approvals.js';
import { type Conversation, isBusy } from '../../conversations/conversation.js';
import { type Conversations, newId } from '../../conversations/conversations.js';
import type { MeteredModels } from '../../tenants/limits/metered-models.js';
import type { Source } from '../../tenants/rules/coverage.js';
import { everythingIn } from './everything-in.js';
import { answerPageCalls, pageOf } from './trial-page.js';
import type { Setup, TrialRecords } from './trial-records.js';
import { trialTurnOf } from './trial-turns.js';

/** Below the minute after which proxies give up on a request. */
const WAIT_MS = 50_000;
const POLL_MS = { first: 5, longest: 200 };

/** The assistant that one trial talks to. */
export interface TrialAssistant {
  conversations: Conversations;
  turns: Pick<Turns, 'change'>;
  inbox: Pick<Inbox, 'send' | 'answer' | 'pageCalls'>;
  guardrails: Pick<Guardrails, 'screen'>;
  /** Their tokens count as the trial's. */
  models: Pick<MeteredModels, 'generate' | 'modelOf'>;
  /** Why this is no language model that it can call, if it is not. */
  lackOf(model: string): string | undefined;
  /** Resolves once the local model has loaded, or cannot. Until then routing and search go by words alone. */
  ready(): Promise<unknown>;
  /** Everything that its config could call. */
  sources(): Promise<Source[]>;
}

/** One open trial. It takes what a customer or staff could do, under the checks that their own way in has. */
export class TrialChat {
  readonly setup: Setup;
  readonly assistant: TrialAssistant;
  readonly #records: TrialRecords;

  constructor(setup: Setup, assistant: TrialAssistant, records: TrialRecords) {
    this.setup = setup;
    this.assistant = assistant;
    this.#records = records;
  }

  async say({ text, context, action }: TrialMessage): Promise<void> {
    const { id: conversationId, tenant, caller } = this.setup;
    const { limits, require_sign_in } = tenant.config;
    if (require_sign_in && !caller.user.signedIn)
      throw new FoyerError('sign_in_required', 'This chat is only for customers who have signed in. Give a "user".');
    if (text.length > limits.max_message_chars)
      throw new FoyerError('too_large', `A message holds at most ${limits.max_message_chars} characters.`);
    const screen = this.#screen();
    const screened = { text: await screen.text(text), context: await screen.context(context) };
    const request = { conversationId, id: newId(), action, page: pageOf(this.setup, context?.url), ...screened };
    await this.assistant.inbox.send(caller, tenant, request, { files: [], screen });
  }

  async answer({ accept, values }: TrialAnswer): Promise<void> {
    const { id: conversationId, caller } = this.setup;
    const { conversations, inbox } = this.assistant;
    const conversation = await conversations.read(conversationId);
    const card = waitingCard(conversation.messages);
    if (!card) throw new FoyerError('conflict', 'No card is waiting for an answer.');
    const isConnecting = accept && card.kind === 'connect';
    if (isConnecting) await this.#records.note(conversationId, 'connected', card.agentId);
    const turn = findPendingCard(conversation, card.id)?.turn;
    const screen = this.#screen(turn?.agents);
    const given = card.kind === 'form' && values ? await screen.form(card.fields, values) : values;
    await inbox.answer(
      caller,
      { conversationId, cardId: card.id, page: turn?.page },
      { accept, values: given },
      isConnecting,
    );
  }

  async decide(decision: ApprovalDecision): Promise<void> {
    await this.assistant.turns.change(this.setup.id, (conversation) => {
      const [held] = pendingApprovals(conversation);
      if (!held) throw new FoyerError('conflict', 'No call is waiting for staff.');
      decide(conversation, held, decision);
    });
  }

  /** From now on these replace the stand-ins of the same names. */
  async standIn(more: StandIns): Promise<void> {
    const { standIns } = await this.#records.progress(this.setup.id);
    await this.#records.setStandIns(this.setup.id, { ...standIns, ...more });
  }

  /** The trial, once the assistant has paused or finished. */
  async read(): Promise<Trial> {
    const { id } = this.setup;
    const conversation = await this.#whenIdle();
    const { messages, turns } = await everythingIn(this.assistant.conversations.archive, conversation);
    const { notices, usage } = await this.#records.progress(id);
    const { handoff } = conversation;
    return { id, busy: isBusy(conversation), messages, handoff, turns: turns.map(trialTurnOf), notices, usage };
  }

  /** Another process may be running the turn, so this asks the database. */
  async #whenIdle(): Promise<Conversation> {
    const until = Date.now() + WAIT_MS;
    for (let restMs = POLL_MS.first; ; restMs = Math.min(1.5 * restMs, POLL_MS.longest)) {
      const conversation = await this.assistant.conversations.read(this.setup.id);
      if (!isBusy(conversation) || Date.now() > until) return conversation;
      await answerPageCalls(conversation, this.setup, this.assistant.inbox.pageCalls, this.#records);
      await sleep(restMs);
    }
  }

  #screen(agents?: string[]): InputScreen {
    const { id: conversationId, tenant, caller } = this.setup;
    return new InputScreen(this.assistant.guardrails, { config: tenant.config, caller, conversationId, agents });
  }
}
