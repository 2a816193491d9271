import { modelsWith, tool } from './asking.js';

const text = { type: 'string' };
const { ask } = modelsWith();

const card = { type: 'string', pattern: '^CARD-\\d{4}$' };
export const bank = {
  cards: {
    description: 'Debit and credit cards',
    tools: [
      tool('list_cards', 'read', 'List the cards on the account'),
      tool('freeze_card', 'write', 'Freeze a lost or stolen card', { card_id: card }, { intents: ['I lost my card'] }),
      tool('unfreeze_card', 'write', 'Unfreeze a card', { card_id: card }),
      tool('set_contactless', 'write', 'Turn contactless on or off', { card_id: card, enabled: { type: 'boolean' } }),
    ],
  },
  money: {
    description: 'Balances, transactions and transfers',
    tools: [
      tool('get_balance', 'read', 'Get the balance', { 'account?': { enum: ['checking', 'savings'] } }),
      tool('list_transactions', 'read', 'List transactions', {
        'from?': { type: 'string', format: 'date' },
        'to?': { type: 'string', format: 'date' },
      }),
      tool('transfer_money', 'side_effect', 'Transfer money between accounts', {
        from: { enum: ['checking', 'savings'] },
        to: { enum: ['checking', 'savings'] },
        amount: { type: 'number', minimum: 1 },
      }),
      tool('email_statement', 'write', 'Send a statement by email', { email: text }, { title: 'Send a statement' }),
    ],
  },
  faq: {
    description: 'General questions',
    passages: [
      ['Fees', 'A transfer abroad costs 4 euros. Transfers at home are free.'],
      ['Branches', 'Our branches are open from 9 to 5 on weekdays.'],
    ],
  },
};

export const restaurant = {
  tables: {
    description: 'Table reservations',
    tools: [
      tool('check_availability', 'read', 'See which tables are free', { date: { type: 'string', format: 'date' } }),
      tool('createReservation', 'write', 'Reserve a table', {
        starts_at: { type: 'string', format: 'date-time' },
        party_size: { type: 'integer' },
        'seating?': { enum: ['indoor', 'terrace'] },
      }),
      tool('listReservations', 'read', 'List your reservations'),
      tool('cancelReservation', 'write', 'Cancel a reservation', { reservationId: text }),
    ],
  },
  menu: {
    description: 'The menu: dishes, wine and allergens',
    tools: [tool('search_menu', 'read', 'Search the dishes', { query: text })],
  },
  weather: {
    description: 'Weather for the terrace',
    tools: [tool('get_forecast', 'read', 'The weather in a city', { city: text })],
  },
};

export const helpdesk = {
  tickets: {
    description: 'Support tickets',
    tools: [
      tool('tickets.get', 'read', 'Get one ticket', { id: { type: 'integer' } }),
      tool('tickets.list', 'read', 'List tickets', { 'status?': { enum: ['open', 'on_hold', 'closed'] } }),
      tool('tickets.create', 'write', 'Report a problem', {
        body: {
          type: 'object',
          properties: { title: text, priority: { enum: ['low', 'high'], default: 'low' } },
          required: ['title', 'priority'],
        },
      }),
      tool('tickets.close', 'write', 'Close a ticket', { id: { type: 'integer' }, 'reason?': text }),
    ],
  },
  access: {
    description: 'Passwords and accounts',
    tools: [
      tool('reset_password', 'write', 'Reset a password', {}, { intents: ['I forgot my password'] }),
      tool('delete_account', 'admin', 'Delete an account for good'),
      tool('skill_onboard', 'write', 'Set up a new colleague', {}, { intents: ['onboard a colleague'] }),
    ],
  },
  facilities: {
    description: 'Desks and parking',
    tools: [tool('ask_facilities', 'write', 'Desks and parking', { message: text })],
  },
  wiki: {
    description: 'Guides to the VPN, printers and wifi',
    passages: [['Network', '# VPN\n\nInstall Tunnel and sign in.\n\n# Wifi\n\nThe guest wifi is called Lobby.']],
  },
};

export async function routed(tenant, query, more = {}) {
  const agents = Object.entries(tenant).map(([name, { description, intents = [], tools = [], passages }]) => ({
    name,
    description,
    intents,
    tools: tools.map(({ risk: _risk, ...rest }) => rest),
    hasKnowledge: Boolean(passages),
  }));
  const purpose = { kind: 'route', query, assistantName: 'Ada', agents, skills: [], ...more };
  return JSON.parse((await ask({ purpose })).text);
}

export function round(agent, query, { pastCalls = [], before = [], after = [], timeZone } = {}) {
  const passages = agent.passages?.map(([title, text], index) => ({ number: index + 1, title, text }));
  const purpose = { kind: 'agent', agent: 'a', query, pastCalls, passages, timeZone };
  return { purpose, tools: agent.tools, messages: [...before, { role: 'user', text: query }, ...after] };
}

/** Routes a message and plays each agent's first round. Gives `[tool, arguments]` for a call, and text otherwise. */
export async function moves(tenant, query, { lastAgent, ...more } = {}) {
  const routing = await routed(tenant, query, { lastAgent });
  if (routing.mode === 'direct') return [routing.reply];
  const made = [];
  for (const { name, task } of routing.agents) {
    const reply = await ask(round(tenant[name], task, more));
    made.push(...(reply.text ? [reply.text] : reply.calls.map((call) => [call.name, call.arguments])));
  }
  return made;
}
