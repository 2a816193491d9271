export type Protocol = keyof typeof PROTOCOLS;

/**
 * Every protocol of remote agents. Its adapter is `server/tools/<folder>/adapter.ts`. The rest is for the console:
 * its name, what its URL points at, and an example of one.
 */
export const PROTOCOLS = {
  sdk_api: {
    folder: 'openapi',
    title: 'OpenAPI',
    hint: 'An OpenAPI document, or an agent’s manifest.',
    placeholder: 'https://api.example.com/openapi.json',
  },
  mcp_remote: {
    folder: 'mcp',
    title: 'MCP',
    hint: 'The MCP server’s endpoint.',
    placeholder: 'https://example.com/mcp',
  },
  a2a_peer: {
    folder: 'a2a',
    title: 'A2A',
    hint: 'The agent’s Agent Card.',
    placeholder: 'https://example.com/.well-known/agent-card.json',
  },
};

// `keys` widens them to strings.
export const PROTOCOL_NAMES = Object.keys(PROTOCOLS) as Protocol[];
