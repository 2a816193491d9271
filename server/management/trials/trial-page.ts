import { cardsOf } from '../../../shared/messages.js';
import type { PageOffer } from '../../../shared/requests.js';
import type { PageCalls } from '../../assistant/turns/page-calls.js';
import type { Conversation } from '../../conversations/conversation.js';
import { describePageTools, pageToolNames } from '../../tools/page/page-tools.js';
import { missingStandIn, NOT_AVAILABLE, NOT_SENT, outcomeOf, standInFor } from './stand-ins.js';
import type { Setup, TrialRecords } from './trial-records.js';

const TAB = 'trial';
/** For a site that lists no origin with one address. */
const ANY_SITE = 'https://example.com';

/** No browser follows a trial. It is on a page that offers every page tool, and stand-ins answer them. */
export function pageOf({ tenant: { config } }: Setup, url?: string): PageOffer {
  const home = config.origins.find((origin) => !origin.includes('*')) ?? ANY_SITE;
  return { tab: TAB, tools: pageToolNames(config), url: url ?? home };
}

export async function answerPageCalls(
  { messages, turns }: Conversation,
  setup: Setup,
  pageCalls: PageCalls,
  records: Pick<TrialRecords, 'progress' | 'note'>,
): Promise<void> {
  const { id: conversationId, caller, tenant } = setup;
  for (const card of messages.flatMap(cardsOf)) {
    if (card.kind !== 'page' || card.status !== 'pending') continue;
    const given = standInFor((await records.progress(conversationId)).standIns, [card.tool], card.arguments);
    const isRead = describePageTools(tenant.config).some(({ name, risk }) => name === card.tool && risk === 'read');
    if (isRead && !given)
      await records.note(conversationId, 'notices', missingStandIn(card.tool, 'a trial has no page'));
    const answer = outcomeOf(given ?? (isRead ? NOT_AVAILABLE : NOT_SENT));
    const outcome = answer.status === 'done' ? { status: answer.status, json: JSON.stringify(answer.result) } : answer;
    const page = pageOf(setup, turns.at(-1)?.page?.url);
    await pageCalls.take(caller, { conversationId, cardId: card.id, tab: TAB, load: TAB });
    await pageCalls.answer(caller, { conversationId, cardId: card.id, page, outcome });
  }
}
