import type { TenantConfigInput, Tool } from 'foyer-chat';
import type { Chat } from 'foyer-chat/client';
import { partsOf, say, until } from '../../support/foyer.js';
import { calls, resultsIn, type Stage } from '../../support/stage.js';

export const LARGE = {
  name: 'large-refunds',
  tools: ['refund'],
  require: 'args.amount <= 200',
  otherwise: 'approve' as const,
  message: 'Refunds over $200 need a second look.',
};
export const KIM = { id: 'u_42', name: 'Kim' };

export const approvalCards = (chat: Chat) => partsOf(chat, 'card').filter((card) => card.kind === 'approval');

/** "refund 500" calls that tool, and its reply is the outcome. Anything else is answered with "hello". */
export const script = (request) => {
  const [tool, amount] = (request.purpose.query ?? '').split(' ');
  const [result] = resultsIn(request);
  if (result) return [result.outcome, result.reason].filter(Boolean).join(': ');
  return Number(amount) ? calls([tool, { amount: Number(amount) }]) : 'hello';
};

interface Setup {
  tool?: Partial<Tool>;
  config?: TenantConfigInput;
  anonymous?: boolean;
}

/** A new shop, whose customer has asked for a refund of 500 and confirmed it. */
export async function waitingForStaff(stage: Stage, { tool, config, anonymous }: Setup = {}) {
  stage.script(script);
  stage.tool('refund', tool);
  const agents = { shop: { description: 'The shop', tools: ['refund'] } };
  const chat = await stage.chat({ agents, rules: [LARGE], ...config }, anonymous ? {} : { user: KIM });
  const tenant = stage.lastTenant;
  const shop = () => stage.server.foyer.tenant(tenant);
  const waiting = async () => (await shop().approvals.list()).approvals;
  const ask = async (text = 'refund 500') => {
    const [card] = partsOf(await say(chat, text), 'card');
    if (card?.kind === 'confirm') await chat.answer(card.id, { accept: true }).then(() => chat.idle());
    return chat.messages.at(-1);
  };
  await ask();
  const [approval] = await waiting();
  /** The reply that holds the approval, once it has gone on from there. */
  const settled = async (watched = chat) => {
    await until(watched, () =>
      approvalCards(watched).some(({ id, status }) => approval.id.endsWith(id) && status !== 'pending'),
    );
    await watched.idle();
    return watched.messages.find(({ id }) => id === approval.turnId);
  };
  const decide = async (approve = true, more = {}) => {
    await shop().approvals.decide(approval.id, { approve, operator: 'Ana', ...more });
    return settled();
  };
  const audited = async () => {
    const entries = await shop().audit.list({ type: 'approval' });
    return entries.map(({ status }) => status).sort();
  };
  return { chat, tenant, shop, approval, waiting, ask, settled, decide, audited };
}
