import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { type Entry, entry } from '../../ledger.js';
import type { Store } from '../../store.js';

export interface Calendar {
  events: { title: string; date: string }[];
  entries: Entry[];
}

export const TOOL_SCOPES = new Map([
  ['list_events', 'calendar.read'],
  ['add_event', 'calendar.write'],
]);

function result(value: Record<string, unknown>): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value) }], structuredContent: value };
}

export function calendarTools(store: Store<Calendar>): McpServer {
  const server = new McpServer({
    name: 'daybook',
    title: 'Daybook Calendar',
    version: '1.0.0',
    description: 'Shows your calendar and adds events to it, such as a coffee tasting.',
  });

  server.registerTool(
    'list_events',
    {
      title: 'See your calendar',
      description: 'Show what is on the calendar, soonest first.',
      annotations: { readOnlyHint: true },
    },
    () => result({ events: [...store.data.events].sort((a, b) => a.date.localeCompare(b.date)) }),
  );

  server.registerTool(
    'add_event',
    {
      title: 'Add to your calendar',
      description: 'Add an event to the calendar, such as a coffee tasting or a reminder.',
      inputSchema: {
        title: z.string().min(1).max(80).meta({ title: 'Event' }),
        date: z.iso.date().meta({ title: 'Date' }),
      },
      annotations: { readOnlyHint: false, destructiveHint: false },
    },
    (event) => {
      store.change(({ events, entries }) => {
        events.push(event);
        entries.push(entry('Daybook', `Added “${event.title}” on ${event.date}`));
      });
      return result(event);
    },
  );
  return server;
}
