import type { NumberedPassage } from '../../models/model.js';
import type { CallResult } from '../gateway/call-request.js';
import type { AgentTurn } from './agent-turn.js';
import { callsNote } from './prompts.js';

/** Words for calls that were made outside the tool loop, or after it was cut short. */
export async function summarise(turn: AgentTurn, calls: CallResult[], passages?: NumberedPassage[]): Promise<string> {
  const messages = turn.messages(passages);
  if (calls.length > 0) {
    messages.push({
      role: 'user',
      text: `${callsNote('calls_just_made', calls)}\nAnswer the customer from these. No more calls can be made.`,
    });
  }
  const told = calls.map((call) => {
    const { undrawn, handsOff } = turn.tools.find(({ name }) => name === call.tool) ?? {};
    return { ...call, ...(undrawn && { undrawn }), ...(handsOff && { handsOff }) };
  });
  const reply = await turn.model({
    purpose: { kind: 'summarise', query: turn.query, calls: told, passages },
    messages,
    stream: true,
  });
  return reply.text;
}
