import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkConfig } from '../../../server/tenants/check/check-config.js';
import { originAllowed } from '../../../server/tenants/origins.js';

const registered = {
  tools: ['refund', 'get_stats'],
  agents: ['SupportAgent'],
  strategies: ['priority'],
  guardrails: ['no_rivals'],
  providers: ['anthropic', 'openai', 'offline'],
};
const check = (config) => {
  const { config: resolved, findings } = checkConfig(config, registered);
  const lines = (list) => list.map(({ at, message }) => `${at.join('.')}: ${message}`);
  return { config: resolved, errors: lines(findings.errors), warnings: lines(findings.warnings), findings };
};
const agent = (keys) => ({ agents: { a: { description: 'A', ...keys } } });
const server = { name: 'crm', url: 'https://crm.example/mcp' };
const step = (value, keys = {}) => agent({ skills: { s: { steps: [value] } }, ...keys });
const cyclic = { agents: {} };
cyclic.agents.a = cyclic;

test.each([
  [
    { supervisor: { assistantName: 'x' } },
    'supervisor.assistantName: unknown key "assistantName". Did you mean "assistant_name"?',
  ],
  [agent({ promtp: 'x' }), 'Did you mean "prompt"?'],
  [agent({ system_prompt: 'x' }), 'Did you mean "prompt"?'],
  [agent({ model: 'openai/x' }), 'Did you mean "llm.model"?'],
  [{ model: 'openai/x' }, 'Did you mean "defaults.llm.model"?'],
  [{ agents: { a: null } }, 'agents.a.description: "description" is missing. Add it, as text.'],
  [{ agents: { 'my agent': { description: 'x' } } }, 'the name "my agent" must start with a letter'],
  [agent({ rag: { k: 'many' } }), 'agents.a.rag.k: "k" must be a number, but is "many".'],
  [agent({ rag: { k: 2.5 } }), '"k" must be a whole number, but is 2.5.'],
  [agent({ mini_agent: { max_count: 9 } }), '"max_count" must be at most 8, but is 9.'],
  [agent({ tools: 'refund, get_stats' }), 'must be a list, but is "refund, get_stats". Write ["refund", "get_stats"].'],
  [agent({ tools: [{ name: 'refund' }] }), 'register code with createFoyer, and give its name here'],
  [agent({ tools: ['nothing'] }), 'There is no such tool. Choose from: refund, get_stats.'],
  [agent({ class: 'SuportAgent' }), 'Did you mean "SupportAgent"?'],
  [agent({ class: './agent.js#Mine' }), 'names a file, which only a config file on the server may do'],
  [{ tools: { refnud: {} } }, 'tools.refnud: no tool named "refnud" is registered. Did you mean "refund"?'],
  [{ tools: { refund: { risk: 'raed' } } }, '"risk" cannot be "raed". Did you mean "read"?'],
  [{ tools: { refund: { input_schema: { type: 'string' } } } }, "a tool's arguments are an object"],
  [{ tools: { refund: { input_schema: { type: 'object', required: 5 } } } }, 'tools.refund.input_schema: '],
  [{ tools: { refund: { requires_approval: true, confirmation: 'none' } } }, 'contradicts'],
  [{ ...agent({}), skills: { s: { steps: [{ agent: 'b' }] } } }, 'skills.s.steps.0.agent: this step names agent "b"'],
  [
    step({ tool: 'refund', arguments: { id: '{{previos.id}}' } }),
    '{{previos.id}} refers to nothing. Did you mean "previous"?',
  ],
  [step({ tool: 'refund', arguments: { ids: ['{{ steps.1.id }}'] } }), 'refers to a step that has not run'],
  [step({ agent: 'a', instruction: 'Write to {{user.mail}}' }), 'Did you mean "email"?'],
  [step({}), 'this step does nothing'],
  [step({ tool: 'refnd' }), 'steps.0.tool: this step calls tool "refnd". Did you mean "refund"?'],
  [step({ tool: 'refund', arguments: 5 }), 'steps.0.arguments: "arguments" must be a map'],
  [step({ tool: 'refund', agent: 'a' }), 'a step calls a tool or asks an agent, not both'],
  [step({ source: 'crn' }, { mcp_servers: [server] }), 'no MCP server named "crn". Did you mean "crm"?'],
  [step({ source: 'crm', tool: 'fnd' }, { mcp_servers: [{ ...server, tools: ['find'] }] }), 'Did you mean "find"?'],
  [agent({ mcp_servers: [server, server] }), 'mcp_servers.1.name: the name "crm" is taken'],
  [agent({ mcp_servers: [{ ...server, url: 'crm.example' }] }), 'must be a full http or https URL'],
  [agent({ mcp_servers: [{ ...server, url: 'https://u:p@crm.example' }] }), 'would be stored unencrypted'],
  [agent({ mcp_servers: [{ ...server, tools: 'all' }] }), '"tools" must be "*" or a list, but is "all".'],
  [agent({ mcp_servers: [{ ...server, tools: [{ name: 'x', risk: 1 }] }] }), 'tools.0.risk: "risk" cannot be 1.'],
  [agent({ llm: { model: 'antropic/x' } }), 'no provider is named "antropic". Did you mean "anthropic"?'],
  [agent({ llm: { model: 'gpt-5' } }), '"model" must be provider/model'],
  [agent({ llm: { fallback_model: 'offline/keyword' } }), 'Did you mean "offline/keywords"?'],
  [{ providers: { groq: { api_key: 'k' } } }, 'give it the "base_url" of an OpenAI-compatible API'],
  [{ defaults: { rag: { embedding_model: 'anthropic/x' } } }, 'anthropic has no embedding model'],
  [{ origins: ['acme.com'] }, 'origins.0: origin "acme.com" has no scheme. Write "https://acme.com".'],
  [{ origins: ['https://acme.com/shop'] }, 'has a path, and browsers send none. Write "https://acme.com".'],
  [{ origins: ['*'] }, 'would let any site'],
  [{ origins: ['https://*.com'] }, "would admit other people's sites"],
  [{ origins: ['https://a.*.acme.com'] }, 'may have one "*"'],
  [{ origins: ['htps://acme.com'] }, 'is not an origin'],
  [agent({ allowed_roles: ['admin'] }), 'looks like a safety rule'],
  [agent({ requires_approval: true }), 'looks like a safety rule'],
  [
    { guardrails: { input: [{ type: 'prompt_injection', fail_action: 'block' }] } },
    'Foyer cannot enforce the guardrail "prompt_injection"',
  ],
  [agent({ guardrails: { output: [{ type: 'no_rival' }] } }), 'Did you mean "no_rivals"?'],
  [{ guardrails: { input: [{ type: 'max_length' }] } }, 'input.0.config.max_characters: "max_characters" is missing'],
  [{ guardrails: { input: [{ type: 'pii_detection', config: { entities: ['passport'] } }] } }, 'cannot be "passport"'],
  [{ guardrails: { input: [{ type: 'pii_detection', config: { patterns: ['x'] } }] } }, 'looks like a safety rule'],
  [{ guardrails: { tool_calls: [{ type: 'no_rivals' }] } }, 'looks like a safety rule'],
  [JSON.parse('{"agents": {"__proto__": {"description": "x"}}}'), '"__proto__" cannot be used as a name'],
  ['agents: {}', ': the config must be a map of keys and values, but is text.'],
])('refuses %j', (config, message) => {
  expect(check(config)).toMatchObject({ config: undefined, errors: [expect.stringContaining(message)] });
});

test('refuses a config that holds itself, and one that is too large', () => {
  expect(check(cyclic).errors).toEqual([expect.stringContaining('holds itself')]);
  expect(check(agent({ prompt: 'x'.repeat(3e6) })).errors).toEqual([expect.stringContaining('larger than 2 MB')]);
});

test('accepts declared tools, tools of contracts, providers of its own, quoted values and empty keys', () => {
  const { config, errors, warnings } = check({
    providers: { groq: { base_url: 'https://groq.example/v1' } },
    tools: { give_back: { handler: 'refund' } },
    skills: null,
    ...agent({
      tools: ['give_back', 'calendar.*', 'calendar.add'],
      llm: { model: 'groq/llama', temperature: '0.5' },
      rag: { k: '7', enabled: 'no' },
      skills: {
        s: { steps: [{ tool: 'refund' }, { agent: 'a', instruction: '{{steps.1.id}} {{user.attributes.x}}' }] },
      },
    }),
  });
  expect([errors, warnings]).toEqual([[], []]);
  expect(config.agents.a).toMatchObject({ llm: { temperature: 0.5 }, rag: { k: 7, enabled: false } });
});

test("reads Orchid's forms, names each key that it ignores, and changes nothing in its input", () => {
  const input = {
    version: '1',
    defaults: { rag: { rag_ttl: 0, retrieval: { strategy: 'hyde' } } },
    guardrails: { input: [{ type: 'max_length', fail_action: 'log', config: { max_characters: '50' } }] },
    events: { enabled: true },
    tools: {
      stats: { class: 'app.tools.GetStatsTool' },
      pay_back: {
        handler: 'app.billing.refund',
        requires_approval: true,
        parameters: { order: { type: 'int', description: 'Number' }, rate: { type: 'float', default: 1 }, now: 'bool' },
      },
    },
    ...agent({
      class: 'app.agents.SupportAgent',
      execution_hints: { parallel_safe: true },
      mcp_servers: [{ ...server, tools: ['*'], tool_call_strategy: 'priorty' }],
    }),
  };
  const before = structuredClone(input);
  const { config, errors, warnings } = check(input);
  expect(errors).toEqual([]);
  expect(input).toEqual(before);
  expect(config.agents.a).toMatchObject({ class: 'SupportAgent', mcp_servers: [{ tools: '*' }] });
  expect(config.guardrails.input).toEqual([
    { type: 'max_length', fail_action: 'warn', config: { max_characters: 50 } },
  ]);
  expect(config.tools).toEqual({
    stats: { handler: 'get_stats' },
    pay_back: {
      handler: 'refund',
      requires_approval: true,
      input_schema: {
        type: 'object',
        properties: {
          order: { type: 'integer', description: 'Number' },
          rate: { type: 'number', default: 1 },
          now: { type: 'boolean' },
        },
        required: ['order', 'now'],
      },
    },
  });
  expect(warnings.map((line) => line.split(':')[0])).toEqual([
    'defaults.rag.retrieval',
    'events',
    'agents.a.execution_hints',
    'agents.a.mcp_servers.0.tool_call_strategy',
  ]);
  expect(warnings.at(-1)).toContain('"all" is used. Did you mean "priority"?');
});

test('lists the Python that is left to port', () => {
  const { findings } = check({ tools: { t: { handler: 'app.tools.lookup' } }, ...agent({ class: 'app.Reviews' }) });
  expect(findings.unported).toEqual([
    { kind: 'tool', python: 'app.tools.lookup', name: 'lookup' },
    { kind: 'agent', python: 'app.Reviews', name: 'Reviews' },
  ]);
});

test('any value at any key gives a config that checks again unchanged, or errors, and never a throw', () => {
  const places = [
    (value) => value,
    ...['agents', 'tools', 'skills', 'providers', 'origins', 'defaults', 'widget'].map((key) => (value) => ({
      [key]: value,
    })),
    ...['tools', 'mcp_servers', 'skills', 'llm', 'class'].map((key) => (value) => agent({ [key]: value })),
    (value) => step(value),
    (value) => ({ tools: { refund: { parameters: value } } }),
  ];
  fc.assert(
    fc.property(fc.constantFrom(...places), fc.jsonValue({ maxDepth: 3 }), (place, value) => {
      const { config, errors } = check(place(value));
      if (config) expect(JSON.stringify(check(config).config)).toBe(JSON.stringify(config));
      else expect(errors.length).toBeGreaterThan(0);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test.each([
  ['https://acme.com', 'https://ACME.com:443/', true],
  ['https://xn--bcher-kva.example', 'https://bücher.example', true],
  ['https://shop.acme.com', 'https://*.acme.com', true],
  ['https://pr-12.acme.com', 'https://pr-*.acme.com', true],
  ['http://localhost:5173', 'http://localhost:*', true],
  ['http://localhost', 'http://localhost:*', true],
  ['http://[::1]:3000', 'http://[::1]:*', true],
  ['capacitor://localhost', 'capacitor://localhost', true],
  ['https://acme.com', 'https://*.acme.com', false],
  ['https://a.b.acme.com', 'https://*.acme.com', false],
  ['https://evilacme.com', 'https://*.acme.com', false],
  ['https://shop.acme.com.evil.example', 'https://*.acme.com', false],
  ['http://acme.com', 'https://acme.com', false],
  ['https://acme.com:8443', 'https://acme.com', false],
  ['http://localhost.evil.example:80', 'http://localhost:*', false],
  ['null', 'http://localhost:*', false],
])('origin %s against %s: %s', (origin, pattern, allowed) => {
  expect(check({ origins: [pattern] }).errors).toEqual([]);
  expect(originAllowed(origin, [pattern])).toBe(allowed);
});
