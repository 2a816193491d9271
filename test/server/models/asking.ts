import { pino } from 'pino';
import { Models } from '../../../server/models/models.js';

export function modelsWith(providers = {}, options = {}) {
  const logged: string[] = [];
  const log = pino({ level: 'trace' }, { write: (line) => logged.push(line) });
  const models = new Models({ providers, env: {}, log, retryDelayMs: 1, ...options });

  /** `shown` is what a customer would be left looking at. */
  async function ask(request = {}, llm = {}, { providers: tenant = {}, signal, onText } = {}) {
    let shown = '';
    const reply = await models.generate(
      { purpose: { kind: 'custom' }, system: 'Be brief.', messages: [{ role: 'user', text: 'Hi' }], ...request },
      { llm, providers: tenant },
      {
        signal: signal ?? new AbortController().signal,
        onText: (text) => {
          shown += text;
          onText?.(text);
        },
        onReset: () => {
          shown = '';
        },
      },
    );
    return { ...reply, shown };
  }
  return { models, ask, logged };
}

/** A key that ends in `?` is optional. */
export function tool(name, risk, description, properties = {}, more = {}) {
  const entries = Object.entries(properties);
  const input_schema = {
    type: 'object',
    properties: Object.fromEntries(entries.map(([key, schema]) => [key.replace(/\?$/, ''), schema])),
    required: entries.map(([key]) => key).filter((key) => !key.endsWith('?')),
  };
  return { name, title: '', description, risk, input_schema, ...more };
}

/** The two messages that follow a reply with calls, as they are after a trip through the journal. */
export function answered(reply, outcome = 'done', more = {}) {
  const { text, calls, raw } = JSON.parse(JSON.stringify(reply));
  const results = calls.map(({ id }) => ({ callId: id, outcome, content: '{"ok":true}', ...more }));
  return [
    { role: 'assistant', text, calls, raw },
    { role: 'tool', results },
  ];
}
