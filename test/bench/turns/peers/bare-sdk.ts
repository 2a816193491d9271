import Anthropic from '@anthropic-ai/sdk';
import { AGENTS, lookUp, MODEL, QUESTION, TOOL } from '../scenario.js';
import { servePeer } from './serve-peer.js';

const schema = {
  type: 'object',
  properties: { agent: { type: 'string', enum: Object.keys(AGENTS) } },
  required: ['agent'],
  additionalProperties: false,
};

servePeer((baseURL) => {
  const client = new Anthropic({ baseURL, apiKey: 'stand-in' });
  return async function* () {
    const request = { model: MODEL, max_tokens: 1024, messages: [{ role: 'user', content: QUESTION }] };
    const route = await client.messages.create({
      ...request,
      system: JSON.stringify(AGENTS),
      output_config: { format: { type: 'json_schema', schema } },
    });
    const system = AGENTS[JSON.parse(route.content[0].text).agent];
    for (;;) {
      const stream = client.messages.stream({ ...request, system, tools: [TOOL] });
      for await (const event of stream) if (event.delta?.type === 'text_delta') yield event.delta.text;
      const { content, stop_reason } = await stream.finalMessage();
      if (stop_reason !== 'tool_use') return;
      const results = content.map(({ id, input }) => ({
        type: 'tool_result',
        tool_use_id: id,
        content: JSON.stringify(lookUp(input)),
      }));
      request.messages.push({ role: 'assistant', content }, { role: 'user', content: results });
    }
  };
});
