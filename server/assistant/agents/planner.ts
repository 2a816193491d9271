import { isJsonObject } from '../../../shared/json.js';
import { shorten } from '../../../shared/words.js';
import type { ModelCall, ModelTool } from '../../models/model.js';
import { rankTools } from '../../models/offline/rank.js';
import type { CallResult } from '../gateway/call-request.js';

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

/** Keeps a model's tool list short, and the same for a whole run: a ranked shortlist, and two tools that reach the rest. */
export class Planner {
  readonly offered: ModelTool[];
  readonly #all: ModelTool[];

  constructor(tools: ModelTool[], query: string, recentlyUsed: string[]) {
    this.#all = tools;
    if (tools.length <= MAX_OFFERED) {
      this.offered = tools;
      return;
    }
    const own = tools.filter(({ name }) => name !== FIND_TOOLS.name && name !== CALL_TOOL.name);
    const recent = own.filter(({ name }) => recentlyUsed.slice(-3).includes(name));
    this.offered = [...new Set([...rankTools(query, own).slice(0, SHORTLIST), ...recent]), FIND_TOOLS, CALL_TOOL];
  }

  /** The call that a `call_tool` stands for. Any other call is itself. */
  unwrap(call: ModelCall): ModelCall {
    if (call.name !== CALL_TOOL.name || !this.offered.includes(CALL_TOOL)) return call;
    const { name, arguments: args } = call.arguments;
    return { ...call, name: String(name), arguments: isJsonObject(args) ? args : {} };
  }

  /** The answer to a `find_tools` call, if this is one. */
  find({ name, arguments: args }: ModelCall): CallResult | undefined {
    if (name !== FIND_TOOLS.name || !this.offered.includes(FIND_TOOLS)) return undefined;
    const found = rankTools(String(args.query), this.#all).slice(0, FOUND);
    const lines = found.map(
      (tool) =>
        `${tool.name}: ${shorten(tool.description, 400)}\ninput_schema: ${shorten(JSON.stringify(tool.input_schema), 3500)}`,
    );
    return { tool: name, arguments: args, outcome: 'done', result: lines.join('\n\n') };
  }
}
