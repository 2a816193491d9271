import { isDeepStrictEqual } from 'node:util';
import { connect } from 'foyer-chat/client';
import type { Examiner } from '../../../server/management/tests/ask-for-json.js';
import { playCustomer } from '../../../server/management/tests/simulated-customer.js';
import { waitingCard } from '../../../shared/admin/waiting-card.js';
import { partsOf, say } from '../../support/foyer.js';
import { openDatabase } from '../policy/database.js';
import type { Records, Task } from '../policy/folder.js';
import type { Shop } from '../policy/shop.js';

const MAX_TURNS = 40;

export function goalOf({ user_scenario: { instructions } }: Task): string {
  const { reason_for_call, known_info, unknown_info, task_instructions } = instructions;
  return [known_info, unknown_info, reason_for_call, task_instructions].filter((text) => text?.length > 1).join('\n');
}

/** One conversation about one task, on a fresh database. It passes if it ends by itself and leaves exactly these changes. */
export async function attempt(
  { foyer, url, service }: Shop,
  { records, tenant, examiner }: { records: Records; tenant: string; examiner: Examiner },
  { userId, goal, changes }: { userId: string; goal: string; changes: object },
): Promise<boolean> {
  const db = openDatabase(records);
  service.use(db);
  const chat = await connect({ url, tenant, token: await foyer.tenant(tenant).signUser({ id: userId }), fresh: true });
  // An outage says nothing of the assistant, and would pass every task that changes nothing.
  const stopIfDown = () => {
    const outage = partsOf(chat, 'error').find(({ code }) =>
      ['model_failed', 'budget_exceeded', 'internal'].includes(code),
    );
    if (outage) throw new Error(`The assistant could not answer: ${outage.code}`);
  };
  try {
    const customersChat = {
      messages: () => chat.messages,
      say: (text: string) => say(chat, text).then(stopIfDown),
      answer: (given) =>
        chat
          .answer(waitingCard(chat.messages).id, given)
          .then(() => chat.idle())
          .then(stopIfDown),
    };
    const hasEnded = await playCustomer(examiner, customersChat, { goal, maxTurns: MAX_TURNS });
    return hasEnded && isDeepStrictEqual(db.changes(), changes);
  } finally {
    chat.close();
    // A rule may count what this customer did before.
    await foyer.tenant(tenant).users.erase(userId);
  }
}
