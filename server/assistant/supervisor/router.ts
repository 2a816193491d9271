import { z } from 'zod';
import type { TenantConfig } from '../../../shared/config/config.js';
import type { JsonSchema } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import { StepError } from '../../conversations/journal/step-record.js';
import type { ModelRequest, RouteAgent, RouteChoice } from '../../models/model.js';
import { chosenIn, isPerson } from '../../models/offline/choices.js';
import { untrusted } from '../../platform/text/tags.js';
import { words } from '../../platform/text/words.js';
import { isStranger, notesMessage } from '../agents/notes.js';
import { hasKnowledge } from '../agents/passages.js';
import { recordNotes } from '../agents/past-calls.js';
import { historyMessages, READING_RULES } from '../agents/prompts.js';
import { parseStructured } from '../agents/structured.js';
import type { Member, Team } from '../agents/team.js';
import type { TurnFacts } from '../agents/turn-facts.js';
import { Guesser } from './guess.js';

const LISTED = 10;
/** These modes run alike. Outcomes tell by them, in any language, a greeting from thanks and from a request that nobody took. */
const OWN_REPLY = ['direct', 'small_talk', 'thanks'];

export interface Task {
  member: Member;
  task: string;
}

/** `message` stands for the customer's words, where those were sent again by a button. */
export type Route =
  { mode: 'direct'; reply: string } | { mode: 'parallel' | 'sequential' | 'skill'; tasks: Task[]; message?: string };

const askedSchema = z.union([
  z.object({ name: z.string(), task: z.string().catch('') }),
  z.string().transform((name) => ({ name, task: '' })),
]);

const decisionSchema = z.object({
  mode: z.string().trim().toLowerCase().catch(''),
  agents: z.array(askedSchema).catch([]),
  skill: z.string().catch(''),
  reply: z.string().catch(''),
});

function routingPrompt(assistantName: string): string {
  return `You route the messages that customers send to ${assistantName}, a website's assistant. Choose a mode for the last message:
- small_talk: a greeting, a goodbye or small talk. thanks: the customer only thanks you, or says that it helped.
  direct: a request that no agent covers. For these three, write "reply" yourself, briefly, in the customer's language.
  You have no tools or documents: never state a fact about the business or the customer, and never say that something was done.
- parallel: one agent, or several whose tasks are independent. Prefer one. A follow-up or a "yes" goes to the agent whose subject it is.
- sequential: several agents, where a later one needs what an earlier one finds.
- skill: a listed skill fits the request.
Give each agent a task that stands alone. Leave the fields that the mode does not use empty.
${READING_RULES}`;
}

/** Asks for, and reads, the routing decision for one team. */
export class Router {
  readonly guesser: Guesser;
  readonly #team: Team;
  readonly #skills: TenantConfig['skills'];
  readonly #assistantName: string;
  readonly #system: string;
  readonly #schema: JsonSchema;
  readonly #skillChoices: RouteChoice[];
  readonly #profiles: (RouteChoice & { member: Member })[];
  /** The same objects for every message, so that what is worked out from them is kept. Files give every agent knowledge. */
  readonly #agents: { plain: RouteAgent[]; withFiles: RouteAgent[] };

  constructor(team: Team, { supervisor, skills }: TenantConfig) {
    this.#team = team;
    this.#skills = skills;
    this.#assistantName = supervisor.assistant_name;
    this.#skillChoices = Object.entries(skills).map(([name, { description, intents }]) => ({
      name,
      description,
      intents,
    }));
    this.#profiles = [...team.values()].map((member) => {
      const abilities = [...member.skills, ...member.tools].slice(0, LISTED).map(({ title }) => title);
      const can = abilities.length > 0 ? ` Can: ${abilities.join('; ')}.` : '';
      return {
        member,
        name: member.name,
        description: shorten(member.config.description, 500) + can,
        intents: member.config.intents,
      };
    });
    const list = (choices: RouteChoice[]): string =>
      choices
        .map(
          ({ name, description, intents }) =>
            `- ${name}: ${description}${intents.length > 0 ? ` For: ${intents.slice(0, LISTED).join('; ')}` : ''}`,
        )
        .join('\n') || '(none)';
    const rules = supervisor.routing_system_prompt ?? routingPrompt(supervisor.assistant_name);
    this.#system = `${rules}\n\nAgents:\n${list(this.#profiles)}\n\nSkills:\n${list(this.#skillChoices)}`;
    const agentsWith = (hasFiles: boolean): RouteAgent[] =>
      [...team.values()].map(({ name, title, config, tools, skills }) => ({
        name,
        title,
        description: config.description,
        intents: config.intents,
        tools: [...tools, ...skills],
        hasKnowledge: hasKnowledge(config, { history: { hasFiles } }),
        requiresSignIn: config.require_sign_in,
      }));
    this.#agents = { plain: agentsWith(false), withFiles: agentsWith(true) };
    this.guesser = new Guesser(this.#agents.plain, this.#skillChoices, this.#system);
    const object = (properties: JsonSchema): JsonSchema => ({
      type: 'object',
      properties,
      required: Object.keys(properties),
      additionalProperties: false,
    });
    const text = { type: 'string' };
    this.#schema = object({
      mode: { ...text, enum: [...OWN_REPLY, 'parallel', 'sequential', 'skill'] },
      agents: {
        type: 'array',
        items: object({ name: team.size > 0 ? { ...text, enum: [...team.keys()] } : text, task: text }),
      },
      skill: text,
      reply: text,
    });
  }

  /** The agent to run when there is nothing to choose. */
  get onlyAgent(): Member | undefined {
    return this.#skillChoices.length === 0 && this.#team.size === 1 ? this.#profiles[0]?.member : undefined;
  }

  /** The route that the customer chose, by a button under "Which of these do you mean?". */
  chosen({ input, history }: TurnFacts): Route | undefined {
    const { item, message = '' } = chosenIn(input.text, [...this.#agents.plain, ...this.#skillChoices]) ?? {};
    const opening = (text: string): string => words(text.slice(0, 200)).slice(0, 3).join();
    if (!item || !history.messages.some(({ role, text }) => role === 'user' && opening(text) === opening(message)))
      return undefined;
    const decision = 'tools' in item ? { agents: [item.name] } : { mode: 'skill', skill: item.name };
    const route = this.read(JSON.stringify(decision));
    // Only the button's own words ask for a person. The message under them would not be understood this time either.
    return route.mode === 'direct' || isPerson(item) ? route : { ...route, message };
  }

  request(facts: TurnFacts): ModelRequest {
    const { input, history } = facts;
    const agents = history.hasFiles ? this.#agents.withFiles : this.#agents.plain;
    const notes = recordNotes(facts);
    if (input.files.length > 0 || history.images?.length)
      notes.push('The customer has attached files, which only an agent can read.');
    const noted = notes.length === 0 && isStranger(facts) ? [] : [notesMessage(facts, notes)];
    return {
      purpose: {
        kind: 'route',
        query: input.text,
        assistantName: this.#assistantName,
        agents,
        skills: this.#skillChoices,
        lastAgent: history.lastAgent,
        signedIn: facts.caller.user.signedIn,
      },
      system: this.#system,
      messages: [...historyMessages(history), ...noted, { role: 'user', text: untrusted(input.text) }],
      schema: this.#schema,
    };
  }

  /** Reads a decision as kindly as is safe: names in any case, unknown agents left out. Throws if nothing is left. */
  read(text: string): Route {
    const { mode = '', agents = [], skill = '', reply = '' } = parseStructured(text, decisionSchema) ?? {};
    const wantsSkill = mode === 'skill' || (!OWN_REPLY.includes(mode) && agents.length === 0);
    const steps = wantsSkill ? named(Object.entries(this.#skills), skill)?.steps : undefined;
    const asked = steps?.map(({ agent, instruction }) => ({ name: agent, task: instruction })) ?? agents;
    const tasks = asked.flatMap(({ name, task }) => {
      const member = named([...this.#team], name);
      return member ? [{ member, task }] : [];
    });
    // A small model may name an agent and also make up a reply. The agent has the tools and the knowledge.
    if (reply.trim() && tasks.length === 0) return { mode: 'direct', reply };
    if (tasks.length === 0) throw new StepError('model_failed', 'The routing call named no agent and gave no reply.');
    if (steps) return { mode: 'skill', tasks };
    return mode === 'sequential' ? { mode, tasks } : { mode: 'parallel', tasks: distinct(tasks) };
  }
}

/** The same task twice would be the same side effect twice. */
function distinct(tasks: Task[]): Task[] {
  return [...new Map(tasks.map((entry) => [`${entry.member.name}\n${entry.task.trim()}`, entry])).values()];
}

function named<Value>(entries: [string, Value][], name: string): Value | undefined {
  return (entries.find(([key]) => key === name) ??
    entries.find(([key]) => key.toLowerCase() === name.trim().toLowerCase()))?.[1];
}
