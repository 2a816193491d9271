import { join } from 'node:path';
import { createAgentHandler, defineTool, ToolError } from 'foyer-chat/agent';
import { type Entry, entry } from '../ledger.js';
import { Store } from '../store.js';
import type { Service, ServiceOptions } from './service.js';

const WELCOME_POINTS = 340;
const COSTS = { 'Free shipping': 100, 'Bag of coffee': 300 };

interface Rewards {
  spent: Record<string, number>;
  /** By idempotency key, so that a call that is sent again gets the same voucher and pays once. */
  vouchers: Record<string, { reward: string; code: string; points: number }>;
  entries: Entry[];
}

/** A loyalty scheme, served as a manifest and an OpenAPI document by `foyer-chat/agent`. */
export function rewardsService({ folder, foyerUrl, tenant }: ServiceOptions): Service {
  const store = new Store<Rewards>(join(folder, 'rewards.json'), () => ({ spent: {}, vouchers: {}, entries: [] }));
  const pointsOf = (user: string): number => WELCOME_POINTS - (store.data.spent[user] ?? 0);
  const pointsAfter = (user: string, cost: number): number => {
    if (cost > pointsOf(user)) throw new ToolError(`That costs ${cost} points, and you have ${pointsOf(user)}.`);
    return pointsOf(user) - cost;
  };

  const balance = defineTool({
    name: 'points_balance',
    title: 'Check your points',
    description: 'Get the balance of loyalty points, and the rewards that it covers.',
    intents: ['my points balance', 'what have I earned so far'],
    risk: 'read',
    require_sign_in: true,
    output_hints: {
      kind: 'record',
      title: '{points} points',
      subtitle: 'Perkwell Rewards',
      fields: [{ path: 'covers', label: 'Enough for' }],
      actions: [{ label: 'Redeem a reward', message: 'Redeem a reward' }],
    },
    run(_, { user }) {
      const points = pointsOf(user.id);
      const covered = Object.entries(COSTS).filter(([, cost]) => cost <= points);
      return { points, covers: covered.map(([reward, cost]) => `${reward} (${cost})`).join(' or ') || 'Nothing yet' };
    },
  });

  const redeem = defineTool({
    name: 'redeem_reward',
    title: 'Redeem a reward',
    description: 'Spend loyalty points on a voucher.',
    intents: ['redeem a reward', 'spend my points'],
    risk: 'write',
    idempotent: true,
    require_sign_in: true,
    input_schema: {
      type: 'object',
      properties: { reward: { type: 'string', title: 'Reward', enum: ['Free shipping', 'Bag of coffee'] } },
      required: ['reward'],
    },
    output_hints: {
      kind: 'record',
      title: '{reward}',
      fields: [
        { path: 'code', label: 'Voucher', format: 'badge' },
        { path: 'points', label: 'Points left', format: 'number' },
      ],
    },
    preview: ({ reward }, { user }) => ({
      title: `Redeem ${COSTS[reward]} points`,
      rows: [
        { label: 'Reward', value: reward },
        { label: 'Points left', value: String(pointsAfter(user.id, COSTS[reward])) },
      ],
    }),
    run: ({ reward }, { user, idempotencyKey }) =>
      store.change(({ vouchers, spent, entries }) => {
        const key = `${user.id} ${idempotencyKey}`;
        if (vouchers[key]) return vouchers[key];
        const points = pointsAfter(user.id, COSTS[reward]);
        spent[user.id] = WELCOME_POINTS - points;
        vouchers[key] = { reward, code: `PERK-${2001 + Object.keys(vouchers).length}`, points };
        entries.push(entry('Perkwell', `Redeemed ${COSTS[reward]} points: ${reward}`));
        return vouchers[key];
      }),
  });

  const listener = createAgentHandler({
    manifest: {
      agent_id: 'rewards',
      display_name: 'Perkwell Rewards',
      publisher: 'Perkwell',
      description: 'Checks your loyalty points and turns them into vouchers.',
      intents: ['reward points', 'redeem a reward'],
    },
    tools: [balance, redeem],
    foyerUrl,
    tenants: [tenant],
  });
  return { listener, ledger: store };
}
