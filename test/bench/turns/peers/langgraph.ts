import { ChatAnthropic } from '@langchain/anthropic';
import { tool } from '@langchain/core/tools';
import { createReactAgent } from '@langchain/langgraph/prebuilt';
import { createSupervisor } from '@langchain/langgraph-supervisor';
import { z } from 'zod';
import { AGENTS, lookUp, MODEL, QUESTION, TOOL } from '../scenario.js';
import { servePeer } from './serve-peer.js';

const orderStatus = tool(async (input) => JSON.stringify(lookUp(input)), {
  name: TOOL.name,
  description: TOOL.description,
  schema: z.object({ order: z.string() }),
});

servePeer((anthropicApiUrl) => {
  const llm = new ChatAnthropic({ model: MODEL, apiKey: 'stand-in', anthropicApiUrl });
  const agents = Object.entries(AGENTS).map(([name, prompt]) =>
    createReactAgent({ llm, name, prompt, tools: name === 'orders' ? [orderStatus] : [] }),
  );
  const graph = createSupervisor({ agents, llm, prompt: JSON.stringify(AGENTS) }).compile();
  return async function* () {
    const stream = await graph.stream(
      { messages: [{ role: 'user', content: QUESTION }] },
      { streamMode: 'messages', subgraphs: true },
    );
    for await (const [, [message]] of stream) if (message.constructor.name === 'AIMessageChunk') yield message.text;
  };
});
