const HEAD = `# "foyer check" checks this file, and "foyer serve" reloads it on save.
`;

const MODEL = `# With no model named, Foyer uses the first provider that has a key, and with no key offline/keywords.
# defaults:
#   llm:
#     model: anthropic/claude-sonnet-5-6
`;

const TOOLS = `// The tools that agents.yaml names. Replace these orders with calls to your own system.
const orders = new Map([
  ['A-1001', { order: 'A-1001', item: 'Wool scarf', status: 'shipped' }],
  ['A-1002', { order: 'A-1002', item: 'Rain jacket', status: 'being packed' }],
]);

// A tool gets its arguments, and a context that says who is asking: { user, tenant, conversationId, signal }.
export function orderStatus({ order }) {
  return orders.get(order) ?? { order, status: 'not found' };
}

// This one is not "risk: read", so it runs only after the customer has confirmed it on a card.
export function cancelOrder({ order }) {
  const found = orders.get(order);
  if (found?.status === 'being packed') found.status = 'cancelled';
  return orderStatus({ order });
}
`;

const TEST_HEAD = `# "foyer test" runs every file in this folder.
`;

const ORDER_TEST = `${TEST_HEAD}name: cancels an order once the customer confirms
tools:
  # A stand-in. A test never really calls a tool that is not a read.
  cancel_order: { result: { order: A-1002, item: Rain jacket, status: cancelled } }
steps:
  - say: Cancel order A-1002
    expect: { agent: orders, card: confirm, never_calls: [cancel_order] }
  - answer: accept
    expect:
      calls: [{ tool: cancel_order, arguments: { order: A-1002 } }]
      says: cancelled
`;

const SITE_TEST = `${TEST_HEAD}name: answers from the site
steps:
  - say: How can I contact you? # Ask something that your pages answer,
    expect:
      agent: help
      # source: Returns # and name the page that should be cited.
`;

function origins(site?: string): string {
  return `# The sites that may show the chat.
origins:
  - http://localhost:*
  ${site ? `- ${site}` : '# - https://www.example.com'}
`;
}

/** An assistant with one tool that reads and one that asks first. */
export function orderStarter(): Record<string, string> {
  const config = `${HEAD}
${origins()}
${MODEL}
supervisor:
  assistant_name: Assistant

widget:
  greeting: Hello! Ask me about an order.
  starters:
    - Where is order A-1001?
    - Cancel order A-1002

agents:
  orders:
    description: Looks up orders and cancels them
    prompt: You help the customers of a small shop with their orders. Be brief and friendly.
    tools: [order_status, cancel_order]

tools:
  order_status:
    handler: ./tools.mjs#orderStatus
    description: Says where an order is, and its status
    risk: read
    input_schema: &order
      type: object
      properties:
        order: { type: string, title: Order number, pattern: '^A-\\d{4}$' }
      required: [order]
    output_hints: &card
      kind: record
      title: Order {order}
      fields: [item, status]

  cancel_order:
    handler: ./tools.mjs#cancelOrder
    description: Cancels an order that has not shipped
    risk: write
    input_schema: *order
    output_hints: *card
`;
  return { 'agents.yaml': config, 'tools.mjs': TOOLS, 'tests/cancel.yaml': ORDER_TEST };
}

/** An assistant that answers from the documents in one namespace. */
export function siteStarter(namespace: string, origin: string | undefined): Record<string, string> {
  const config = `${HEAD}
${origins(origin)}
${MODEL}
supervisor:
  assistant_name: Assistant

widget:
  greeting: Hello! What would you like to know?

agents:
  help:
    description: Answers questions from the site's own pages
    prompt: You answer visitors' questions from the passages that you are given. If they do not hold the answer, say so.
    rag:
      namespace: ${namespace} # "foyer ingest" fills and refreshes it
`;
  return { 'agents.yaml': config, 'tests/help.yaml': SITE_TEST };
}
