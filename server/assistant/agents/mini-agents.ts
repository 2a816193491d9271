import { z } from 'zod';
import { shorten } from '../../../shared/words.js';
import type { AgentTurn } from './agent-turn.js';
import { bestTools } from './planner.js';
import { parseStructured } from './structured.js';

const MAX_LISTED_TOOLS = 60;

const splitSchema = z.object({
  tasks: z.array(z.object({ instruction: z.string().trim().min(1), tools: z.array(z.string()) })),
});

const TASK = {
  type: 'object',
  properties: { instruction: { type: 'string' }, tools: { type: 'array', items: { type: 'string' } } },
  required: ['instruction', 'tools'],
  additionalProperties: false,
};
const SPLIT = {
  type: 'object',
  properties: { tasks: { type: 'array', items: TASK } },
  required: ['tasks'],
  additionalProperties: false,
};

export type SubTask = z.infer<typeof splitSchema>['tasks'][number];

/** Independent sub-tasks for mini-agents, or nothing where there is no useful split or the model gives a bad one. */
export async function decompose(turn: AgentTurn, maxCount: number): Promise<SubTask[] | undefined> {
  const tools =
    turn.tools.length > MAX_LISTED_TOOLS ? (await bestTools(turn, turn.query)).slice(0, MAX_LISTED_TOOLS) : turn.tools;
  const system = `Split the request into at most ${maxCount} sub-tasks that can run at the same time, none needing another's result.
Give each a complete instruction and the names of the tools that it needs. If the request is one task, return no tasks.

Tools:
${tools.map(({ name, description }) => `- ${name}: ${shorten(description, 200)}`).join('\n')}`;
  const reply = await turn
    .model({ purpose: { kind: 'decompose', query: turn.query, tools, maxCount }, system, schema: SPLIT })
    .catch(() => undefined);
  const tasks = (reply && parseStructured(reply.text, splitSchema)?.tasks) ?? [];
  const knowsItsTools = ({ tools: names }: SubTask): boolean =>
    names.every((name) => turn.tools.some((tool) => tool.name === name));
  return tasks.length >= 2 && tasks.length <= maxCount && tasks.every(knowsItsTools) ? tasks : undefined;
}
