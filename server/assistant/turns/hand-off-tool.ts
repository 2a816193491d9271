import type { Absence } from '../../../shared/office-hours.js';
import type { Caller } from '../../../shared/user.js';
import { shorten } from '../../../shared/words.js';
import { defineTool, type Tool } from '../../tools/local/define-tool.js';
import { HAND_OFF_TOOL } from '../../tools/local/local-tools.js';

/** An agent's way to ask for a person. It passes the gateway like any tool, and only tenants with hand-off on grant it. */
export function handOffTool(
  request: (caller: Caller, conversationId: string, summary: string | undefined) => Promise<{ absence?: Absence }>,
): Tool {
  return defineTool({
    name: HAND_OFF_TOOL,
    title: 'Ask for a person',
    description:
      'Asks a human on the support team to take over; they will reply in this chat. Use it when the customer asks for a person, or when you cannot help and a person could.',
    intents: ['talk to a person', 'speak to a human', 'I want a real person', 'human agent', 'contact an operator'],
    input_schema: {
      type: 'object',
      properties: { summary: { type: 'string', description: 'What the customer needs, and what has been tried' } },
    },

    confirmation: 'none',
    idempotent: true,
    run: async ({ summary }, { tenant, user, conversationId }) => {
      const { absence } = await request({ tenant, user }, conversationId, summary && shorten(summary, 2000));
      // The chat shows when they are back, in the customer's own time.
      return absence && 'The team is away right now. You can leave them a message below.';
    },
  });
}
