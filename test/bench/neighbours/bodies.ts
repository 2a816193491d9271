const SIZE = 9_000_000;

/** About `size` characters of a JSON array. */
function listOf(item: (index: number) => string, size = SIZE): string {
  const items: string[] = [];
  for (let chars = 0; chars < size; ) chars += items[items.push(item(items.length)) - 1].length + 1;
  return `[${items}]`;
}

const order = (index: number): string =>
  `{"id":${9007199254740993n + BigInt(index)},"customer":"Zoë Müller 東京","status":"shipped","total":${index % 900}.5,"lines":[{"sku":"A-${index}","quantity":2}]}`;

/** JSON values of 9 MB, each hard in its own way. */
export const BODIES: Record<string, () => string> = {
  orders: () => listOf(order, SIZE * 0.9),
  empties: () => listOf(() => '{}'),
  nesting: () => '['.repeat(SIZE / 2) + ']'.repeat(SIZE / 2),
  string: () => JSON.stringify('é"\n'.repeat(SIZE / 6)),
  keys: () => `{${listOf((index) => `"k${index}":1`).slice(1, -1)}}`,
  page: () => listOf(order, 4000),
  /** The most that is read on the server's own thread. */
  small: () => listOf(() => '{}', 60_000),
};

const property = (index: number) => [`field_${index}`, { type: 'string', description: `Field ${index}. `.repeat(12) }];
const schemaOf = (count: number) => ({
  type: 'object',
  properties: Object.fromEntries(Array.from({ length: count }, (_, index) => property(index))),
});

/** MCP tools, as the JSON of a list. */
export const LISTINGS: Record<string, () => string> = {
  tools: () => listOf((index) => JSON.stringify({ name: `act_${index}`, inputSchema: schemaOf(20) })),
  empties: BODIES.empties,
  nesting: () => `[{"name":"act","inputSchema":{"default":${BODIES.nesting()}}}]`,
  string: () => `[{"name":"act","inputSchema":{},"description":${BODIES.string()}}]`,
};

/** The paths of an OpenAPI document of 9 MB. */
export const PATHS: Record<string, () => string> = {
  tools() {
    const content = { 'application/json': { schema: schemaOf(20) } };
    const item = JSON.stringify({ post: { requestBody: { content }, responses: { 200: { description: 'Done' } } } });
    return `{${listOf((index) => `"/act_${index}":${item}`).slice(1, -1)}}`;
  },
  empties: () => `{"/act":{"get":{"parameters":[{"name":"a","in":"query","schema":{"enum":${BODIES.empties()}}}]}}}`,
};
