import type { Foyer } from 'foyer-chat';

type Contracts = ReturnType<Foyer['tenant']>['contracts'];

interface Partners {
  rewardsUrl: string;
  calendarUrl: string;
  calendarToken: string;
  courierUrl: string;
}

/**
 * Does what a reviewer would: submits each agent by its URL, and approves it. An agent that has not changed gives the
 * same version as before, so a restart adds nothing.
 */
export async function addPartners(contracts: Contracts, partners: Partners): Promise<void> {
  const rewards = await contracts.submit({
    protocol: 'sdk_api',
    agent_id: 'rewards',
    url: `${partners.rewardsUrl}/manifest.json`,
  });
  await contracts.approve(rewards.id, { install: 'required' });

  // MCP and A2A cannot say how a result looks or which scope a tool needs, so the reviewer adds that.
  const calendar = await contracts.submit({
    protocol: 'mcp_remote',
    agent_id: 'calendar',
    url: `${partners.calendarUrl}/mcp`,
    credential: partners.calendarToken,
  });
  const date = { path: 'date', label: 'Date', format: 'date' } as const;
  await contracts.approve(calendar.id, {
    install: 'required',
    provider: 'Daybook',
    scope_descriptions: { 'calendar.read': 'See your events', 'calendar.write': 'Add events' },
    tools: {
      list_events: {
        risk: 'read',
        scopes: ['calendar.read'],
        intents: ['what is on my calendar', 'show my calendar'],
        output_hints: { kind: 'list', path: 'events', heading: 'Your calendar', title: '{title}', fields: [date] },
      },
      add_event: {
        risk: 'write',
        scopes: ['calendar.read', 'calendar.write'],
        intents: ['put it in my diary', 'remind me'],
        output_hints: {
          kind: 'record',
          title: '{title}',
          subtitle: 'Added to Daybook',
          fields: [date],
          actions: [{ label: 'See my calendar', tool: 'list_events' }],
        },
      },
    },
  });

  const courier = await contracts.submit({
    protocol: 'a2a_peer',
    agent_id: 'courier',
    url: `${partners.courierUrl}/.well-known/agent-card.json`,
  });
  await contracts.approve(courier.id, {
    install: 'required',
    tools: {
      book_pickup: {
        output_hints: {
          kind: 'record',
          path: 'data',
          title: 'Pickup on {day}',
          subtitle: 'Pelican Post',
          fields: [
            { path: 'window', label: 'Time' },
            { path: 'reference', label: 'Reference', format: 'badge' },
          ],
        },
      },
    },
  });
}
