// Searches of the seeded conversations. Each says whether it must find something, so that a fast wrong answer fails.
import { customerOf } from './subjects.js';

const FIRST = customerOf(1);

export function searchCases(api) {
  const expecting = (isFound, read) => async () => {
    const { conversations, users, pending } = await read();
    if (pending || (conversations ?? users).length > 0 !== isFound) throw new Error('A search gave the wrong answer.');
  };
  const conversations = (isFound, query) => expecting(isFound, () => api.conversations.list(query));
  const users = (isFound, query) => expecting(isFound, () => api.users.list(query));
  return {
    'Search: a common word': conversations(true, { search: 'order' }),
    'Search: without its accent': conversations(true, { search: 'ruckerstattung' }),
    // What is rare or absent is the worst case, since every conversation is looked at.
    'Search: a rare name': conversations(true, { search: FIRST.email }),
    'Search: an order number that nobody gave': conversations(false, { search: '#A-999999' }),
    'Search: a phone number that nobody gave': conversations(false, { search: '555-987-6543' }),
    'Search: an umlaut that nobody wrote': conversations(false, { search: 'Möllendorf' }),
    'Search: Chinese that nobody wrote': conversations(false, { search: '退款' }),
    'Search: common words that never meet': conversations(false, { search: 'order dhl cancel norway' }),
    'Search: a common word, rated down': conversations(true, { search: 'return', feedback: 'down' }),
    'Search: a common word, and a filter that nothing passes': conversations(false, {
      search: 'order',
      unknownOutcome: true,
    }),
    'Search: a word, handed off': conversations(true, { search: 'norway', handoff: 'ever', outcome: 'handed_off' }),
    'Customers: all': users(true, {}),
    'Customers: a common name': users(true, { search: 'garcia' }),
    'Customers: one address': users(true, { search: FIRST.email }),
    'Customers: nobody': users(false, { search: 'nobody at all' }),
    'A customer’s page': () => api.users.get(FIRST.id),
  };
}
