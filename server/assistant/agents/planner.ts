import { isJsonObject } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import type { ModelCall, ModelTool } from '../../models/model.js';
import type { CallResult } from '../gateway/call-request.js';
import type { AgentTurn } from './agent-turn.js';

const MAX_OFFERED = 24;
const SHORTLIST = 16;
const FOUND = 6;

const FIND_TOOLS: ModelTool = {
  name: 'find_tools',
  title: 'Find tools',
  description:
    'Searches the many other tools that you have. Use it when none of the listed tools fits, then use call_tool.',
  input_schema: {
    type: 'object',
    properties: { query: { type: 'string', description: 'What the tool should do' } },
    required: ['query'],
  },
  risk: 'read',
};

const CALL_TOOL: ModelTool = {
  name: 'call_tool',
  title: 'Call a tool',
  description: 'Calls a tool that find_tools returned.',
  input_schema: {
    type: 'object',
    properties: {
      name: { type: 'string' },
      arguments: { type: 'object', description: "As that tool's input_schema describes" },
    },
    required: ['name', 'arguments'],
  },
  risk: 'write',
};

type Ranker = Pick<AgentTurn, 'tools' | 'query' | 'pastCalls' | 'rankTools'>;

/** The tools that best fit `query`, the best first. */
export async function bestTools(turn: Pick<AgentTurn, 'tools' | 'rankTools'>, query: string): Promise<ModelTool[]> {
  const byName = new Map(turn.tools.map((tool) => [tool.name, tool]));
  return (await turn.rankTools(query)).flatMap((name) => byName.get(name) ?? []);
}

/** Keeps a model's tool list short, and the same for a whole run: a ranked shortlist, and two tools that reach the rest. */
export class Planner {
  readonly offered: ModelTool[];
  readonly #turn: Ranker;

  private constructor(turn: Ranker, offered: ModelTool[]) {
    this.#turn = turn;
    this.offered = offered;
  }

  static async of(turn: Ranker): Promise<Planner> {
    const { tools, query, pastCalls } = turn;
    if (tools.length <= MAX_OFFERED) return new Planner(turn, tools);
    const isOwn = ({ name }: ModelTool): boolean => name !== FIND_TOOLS.name && name !== CALL_TOOL.name;
    const best = (await bestTools(turn, query)).filter(isOwn).slice(0, SHORTLIST);
    const recent = tools.filter((tool) => isOwn(tool) && pastCalls.slice(-3).some((call) => call.tool === tool.name));
    return new Planner(turn, [...new Set([...best, ...recent]), FIND_TOOLS, CALL_TOOL]);
  }

  /** The call that a `call_tool` stands for. Any other call is itself. */
  unwrap(call: ModelCall): ModelCall {
    if (call.name !== CALL_TOOL.name || !this.offered.includes(CALL_TOOL)) return call;
    const { name, arguments: args } = call.arguments;
    return { ...call, name: String(name), arguments: isJsonObject(args) ? args : {} };
  }

  isFind({ name }: ModelCall): boolean {
    return name === FIND_TOOLS.name && this.offered.includes(FIND_TOOLS);
  }

  /** The answer to a `find_tools` call. */
  async find({ name, arguments: args }: ModelCall): Promise<CallResult> {
    const found = (await bestTools(this.#turn, String(args.query))).slice(0, FOUND);
    const lines = found.map(
      (tool) =>
        `${tool.name}: ${shorten(tool.description, 400)}\ninput_schema: ${shorten(JSON.stringify(tool.input_schema), 3500)}`,
    );
    return { tool: name, arguments: args, outcome: 'done', result: lines.join('\n\n') };
  }
}
