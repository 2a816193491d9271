import { createAnthropic } from '@ai-sdk/anthropic';
import { generateText, Output, stepCountIs, streamText, tool } from 'ai';
import { z } from 'zod';
import { AGENTS, lookUp, MODEL, QUESTION, TOOL } from '../scenario.js';
import { servePeer } from './serve-peer.js';

globalThis.AI_SDK_LOG_WARNINGS = false;

const output = Output.object({ schema: z.object({ agent: z.enum(Object.keys(AGENTS)) }) });
const tools = {
  [TOOL.name]: tool({
    description: TOOL.description,
    inputSchema: z.object({ order: z.string() }),
    execute: async (input) => lookUp(input),
  }),
};

servePeer((baseUrl) => {
  const model = createAnthropic({ baseURL: `${baseUrl}/v1`, apiKey: 'stand-in' })(MODEL);
  return async function* () {
    const route = await generateText({ model, output, system: JSON.stringify(AGENTS), prompt: QUESTION });
    yield* streamText({ model, system: AGENTS[route.output.agent], prompt: QUESTION, tools, stopWhen: stepCountIs(5) })
      .textStream;
  };
});
