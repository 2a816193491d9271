import type { Logger } from 'pino';
import { errorPart } from '../../../shared/turn-errors.js';
import type { Conversation, TurnRecord } from '../../conversations/conversation.js';
import type { Conversations } from '../../conversations/conversations.js';
import { readHistory } from '../../conversations/history.js';
import type { CardLives } from '../../conversations/journal/cards.js';
import type { Summaries } from '../../conversations/summaries.js';
import { isDatabaseUnavailable } from '../../platform/database/errors.js';
import { withoutOwnAgent } from '../../tenants/rules/listed-tools.js';
import type { Tenants } from '../../tenants/tenants.js';
import type { Connections } from '../../tools/connections/connections.js';
import type { Registry } from '../../tools/contracts/registry/registry.js';
import { LateTools } from '../agents/late-tools.js';
import type { Supervisor } from '../supervisor/supervisor.js';
import type { TurnRun } from './turn-run.js';

export interface PreparedTurn {
  cardLives: CardLives;
  orchestrate(run: Pick<TurnRun, 'scope' | 'ledger' | 'prompts'>, log: Logger): Promise<void>;
  ended(conversation: Conversation): void;
}

interface Sources {
  conversations: Conversations;
  tenants: Pick<Tenants, 'pinned' | 'current'>;
  registry: Pick<Registry, 'pinned'>;
  connections: Pick<Connections, 'offeredTo'>;
  supervisor: Supervisor;
  summaries: Summaries;
}

/** Reads what a turn runs on: as it is now for a first run, and as it was then for every later one. */
export class TurnSource {
  readonly #sources: Sources;

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  async prepare(conversation: Conversation, turn: TurnRecord): Promise<PreparedTurn> {
    try {
      return await this.#read(conversation, turn);
    } catch (error) {
      // An outage passes, and a sweep then tries again. Anything else would fail for ever, so the customer is told.
      if (isDatabaseUnavailable(error) || (error instanceof Error && error.name.startsWith('Mongo'))) throw error;
      const orchestrate: PreparedTurn['orchestrate'] = async ({ scope }, log) => {
        log.error({ err: error }, 'What the turn runs on could not be read');
        scope.reply.show(errorPart('error', 'internal'));
      };
      return { cardLives: { user: 0, staff: 0 }, orchestrate, ended: () => {} };
    }
  }

  async #read(conversation: Conversation, turn: TurnRecord): Promise<PreparedTurn> {
    const { conversations, tenants, registry, connections, supervisor, summaries } = this.#sources;
    const { config, lineage } = await tenants.pinned(conversation.tenant, turn.tenantVersion);
    const { pins } = turn;
    const caller = { tenant: conversation.tenant, user: turn.user };
    const [contracts, history, { providers, rules: currentRules }] = await Promise.all([
      pins ? registry.pinned(conversation.tenant, pins.contracts, lineage) : connections.offeredTo(caller, lineage),
      pins?.history ?? readHistory(conversations.recent, conversation, turn.position - 1, config.supervisor),
      // A key may have been replaced, or a rule added, while a card waited.
      pins ? tenants.current(conversation.tenant).then((tenant) => tenant.config) : config,
    ]);
    const notes = pins?.notes ?? conversation.notes;
    const toolsOnly = pins ? (pins.toolsOnly ?? []) : withoutOwnAgent(config);
    const lateTools = new LateTools(await registry.pinned(conversation.tenant, pins?.late ?? [], lineage), () =>
      connections.offeredTo(caller, lineage),
    );
    const { card_ttl_seconds, approval_ttl_seconds = card_ttl_seconds } = config.limits;
    return {
      cardLives: { user: card_ttl_seconds * 1000, staff: approval_ttl_seconds * 1000 },
      orchestrate: ({ scope, ledger, prompts }, log) => {
        ledger.pins = { contracts: contracts.map(({ id }) => id), late: lateTools.pins, toolsOnly, history, notes };
        const { id, input, createdAt } = turn;
        const facts = {
          id,
          caller,
          conversationId: conversation.id,
          createdAt,
          input,
          history,
          notes,
          config,
          providers,
          currentRules,
          contracts,
          toolsOnly,
        };
        return supervisor.run({ ...facts, lateTools, ledger, prompts, log }, scope);
      },
      ended: (left) => summaries.foldSoon(left, { ...config, providers }, turn.input.context?.timeZone),
    };
  }
}
