import type { JsonObject } from '../../../shared/json.js';
import type { ModelTool } from '../../models/model.js';
import type { CallResult } from '../gateway/call-request.js';
import { propertiesOf } from '../gateway/form-fields.js';

/** What a strategy works with. It holds no credential, and `call` is the gateway. */
export interface StrategyContext {
  /** The server's listed tools, in order. */
  tools: ModelTool[];
  query: string;
  /** Calls a tool. The step's own `arguments` are laid over these, and the model fills required ones that are missing. */
  call(tool: string, args?: JsonObject): Promise<CallResult>;
  /** Asks the model which tools to call, and how. Rejects if it fails or gives no usable answer. */
  choose(): Promise<{ tool: string; arguments: JsonObject }[]>;
}

/** Runs a skill step that names an MCP server and no tool. It is run again after a card, so it must do no I/O of its own. */
export type Strategy = (context: StrategyContext) => Promise<unknown>;

const all: Strategy = ({ tools, call }) => Promise.all(tools.map(({ name }) => call(name)));

const sequential: Strategy = async ({ tools, call }) => {
  const previous: JsonObject = {};
  for (const { name, input_schema } of tools) {
    const slot = propertiesOf(input_schema).find((property) => property.name === 'previous_results');
    const list = Object.entries(previous).map(([tool, result]) => ({ tool, result }));
    const previous_results =
      slot?.schema.type === 'string'
        ? JSON.stringify(previous)
        : slot?.schema.type === 'array'
          ? list
          : { ...previous };
    const { outcome, result, reason } = await call(name, slot ? { previous_results } : {});
    if (outcome === 'declined') return;
    previous[name] = outcome === 'done' ? (result ?? null) : { error: reason ?? outcome };
  }
};

const llm_decides: Strategy = async (context) => {
  const chosen = await context.choose().catch(() => undefined);
  return chosen ? Promise.all(chosen.map((choice) => context.call(choice.tool, choice.arguments))) : all(context);
};

export const BUILT_IN_STRATEGIES = { all, sequential, llm_decides };
