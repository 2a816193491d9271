import type { LlmConfig, TenantConfig } from '../../../shared/config/config.js';
import { errorPart } from '../../../shared/turn-errors.js';
import type { Scope } from '../../conversations/journal/scope.js';
import type { AgentOutput } from '../../models/model.js';
import { tagged } from '../../platform/text/tags.js';
import type { Crew } from '../agents/crew.js';
import { notesMessage } from '../agents/notes.js';
import { recordNotes } from '../agents/past-calls.js';
import { outputsNote } from '../agents/prompts.js';
import { synthesise } from '../agents/synthesis.js';
import type { Route, Task } from './router.js';

const MAX_AGENTS = 6;

const BRIEFING_PROMPT = `Agents are working in turn on a customer's message. Write the next agent's task in at most three sentences,
with the ids, names and figures from the findings that it needs. Reply with the task alone.`;

export function routingLlm({ defaults, supervisor }: TenantConfig): LlmConfig {
  return { ...defaults.llm, model: supervisor.routing_model ?? defaults.llm.model };
}

/** Runs a route's agents and shows one answer, which it also returns. */
export async function follow(crew: Crew, scope: Scope, route: Route): Promise<string> {
  const { input, config } = crew.facts;
  const show = async (text: string): Promise<string> => {
    await crew.model.voice.say(scope.at('#answer'), text);
    return text;
  };
  if (route.mode === 'direct') return show(route.reply);

  const { mode, message = input.text } = route;
  // A skill's steps are the tenant's own, and as many as its config lists.
  const tasks = mode === 'skill' ? route.tasks : route.tasks.slice(0, MAX_AGENTS);
  for (const [index, { member }] of route.tasks.slice(tasks.length).entries())
    scope.reply.show(errorPart(`left-out-${index}`, 'limit_reached', member.title));
  const isLone = tasks.length === 1;
  const skipsSynthesis = config.supervisor.skip_synthesis_when_single_agent;
  const visible = isLone && skipsSynthesis;
  const run = ({ member, task }: Task, index: number, earlier: AgentOutput[]): Promise<AgentOutput> => {
    const repeats = tasks.slice(0, index).filter((other) => other.member === member).length;
    const query = mode === 'skill' ? [task, message].filter(Boolean).join('\n\n') : isLone ? message : task || message;
    const name = repeats > 0 ? `${member.name}#${repeats + 1}` : member.name;
    // Agents in turn are one line of work: a retry of one redoes those that saw it fail.
    const place = mode === 'parallel' ? scope.branch(name) : scope.at(name);
    return crew.run(place, { member, query, earlier, visible, depth: 0 });
  };

  const outputs = mode === 'parallel' ? await Promise.all(tasks.map((task, index) => run(task, index, []))) : [];
  for (const [index, next] of mode === 'parallel' ? [] : tasks.entries()) {
    const task =
      mode === 'sequential' && index > 0 ? await brief(crew, scope.next('#brief'), next, [...outputs]) : next.task;
    outputs.push(await run({ ...next, task }, index, [...outputs]));
  }

  const [first, ...others] = outputs.filter(({ failed, text }) => !failed && text.trim());
  if (!first || visible) return first?.text ?? '';
  if (others.length === 0 && skipsSynthesis) return show(first.text);
  return synthesise(crew, scope.at('#synthesis'), {
    query: input.text,
    outputs,
    stream: true,
  });
}

/** The next agent's task, with what the earlier ones found. If the call fails, the task that routing gave will do. */
async function brief(
  { model, facts }: Crew,
  scope: Scope,
  { member, task }: Task,
  outputs: AgentOutput[],
): Promise<string> {
  const text = `${tagged('customer_message', facts.input.text)}\n${outputsNote(outputs)}\nNext is ${member.name}, whose task was: ${task}`;
  const request = {
    purpose: { kind: 'brief', task, outputs } as const,
    system: facts.config.supervisor.sequential_advance_prompt ?? BRIEFING_PROMPT,
    messages: [notesMessage(facts, recordNotes(facts)), { role: 'user', text } as const],
  };
  const reply = await model.ask(scope, { request, llm: routingLlm(facts.config) }).catch(() => undefined);
  return reply?.text.trim() || task;
}
