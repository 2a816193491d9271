import type { ModelTool } from '../../models/model.js';
import type { AgentModelRequest } from './agent-turn.js';

/** A request that was written when its agent had the tools `before`. One that chose among them gains none. */
export function withToolsChanged(request: AgentModelRequest, before: ModelTool[], now: ModelTool[]): AgentModelRequest {
  const has = (tools: ModelTool[], { name }: ModelTool): boolean => tools.some((tool) => tool.name === name);
  const { tools, messages } = request;
  if (!tools) return request;
  const kept = tools.filter((tool) => has(now, tool) || !has(before, tool));
  const gained = before.every((tool) => has(tools, tool)) ? now.filter((tool) => !has(tools, tool)) : [];
  if (kept.length === tools.length && gained.length === 0) return request;
  return {
    ...request,
    tools: [...kept, ...gained],
    // A provider may have signed its reasoning together with the tools of that time.
    messages: messages?.map((message) => (message.role === 'assistant' ? { ...message, raw: undefined } : message)),
  };
}
