// One of every card and part, as the server would send them.

const card = (id, content) => ({
  type: 'card',
  id,
  status: 'pending',
  expiresAt: '2099-01-01T00:00:00Z',
  tool: id,
  ...content,
});

export const cards = {
  confirm: card('confirm', {
    kind: 'confirm',
    title: 'Cancel order A-1042',
    description: 'The order has not shipped, so you get a full refund.',
    rows: [
      { label: 'Items', value: 'Linen throw, Stoneware mug × 2' },
      { label: 'Refund', value: '$124.00' },
      { label: 'Refund to', value: 'Visa ending 4242' },
    ],
    arguments: { order: 'A-1042' },
    risk: 'write',
  }),
  approval: card('approval', {
    kind: 'approval',
    answeredBy: 'staff',
    title: 'Refund order A-1042',
    rows: [{ label: 'Refund', value: '$480.00' }],
    reason: 'Refunds over $200 need a second look.',
    message: 'Thanks for the photo.',
    arguments: { order: 'A-1042' },
    risk: 'write',
  }),
  phrase: card('phrase', {
    kind: 'confirm',
    title: 'Delete your account',
    rows: [{ label: 'Saved addresses', value: '3' }],
    arguments: {},
    risk: 'admin',
    phrase: 'DELETE',
    mayHaveRun: true,
  }),
  form: card('form', {
    kind: 'form',
    title: 'Book a delivery',
    fields: [
      { name: 'day', label: 'Day', type: 'text', format: 'date', required: true },
      {
        name: 'slot',
        label: 'Time',
        type: 'select',
        required: true,
        options: [
          { value: 9, label: 'Morning' },
          { value: 14, label: 'Afternoon' },
        ],
      },
      {
        name: 'floor',
        label: 'Floor',
        description: 'Ground floor is 0.',
        type: 'integer',
        required: false,
        minimum: 0,
      },
      { name: 'call', label: 'Call me before arriving', type: 'boolean', required: false },
    ],
  }),
  longForm: card('longForm', {
    kind: 'form',
    title: 'Plan the event',
    url: 'https://events.example/terms',
    fields: [
      { name: 'at', label: 'Starts', type: 'text', format: 'date-time', required: false },
      {
        name: 'extras',
        label: 'Extras',
        type: 'multiselect',
        required: false,
        value: ['tea'],
        options: [
          { value: 'tea', label: 'Tea' },
          { value: 'cake', label: 'Cake' },
        ],
      },
      { name: 'guests', label: 'Guests', type: 'list', required: false },
      { name: 'submit', label: 'Layout', type: 'json', required: false },
    ],
  }),
  install: card('install', {
    kind: 'install',
    title: 'Parcel Tracker',
    description: 'Follows your parcels and moves deliveries.',
    agentId: 'parcels',
    publisher: 'Northwind Post',
    host: 'api.northwind.example',
    abilities: [
      { title: 'Track a parcel', risk: 'read' },
      { title: 'List delivery slots', risk: 'read' },
      { title: 'Move a delivery', risk: 'write' },
    ],
  }),
  oauth: card('oauth', {
    kind: 'connect',
    title: 'Calendar',
    agentId: 'calendar',
    method: 'oauth2',
    provider: 'Daybook',
    scopes: [
      { name: 'read', description: 'See your events' },
      { name: 'write', description: 'Add and change events' },
    ],
  }),
  apiKey: card('apiKey', {
    kind: 'connect',
    title: 'Loyalty points',
    agentId: 'points',
    method: 'api_key',
    provider: 'Perks',
    scopes: [],
  }),
};

const result = (id, view) => ({ type: 'result', id, tool: id, view });
const money = (value) => ({ value, format: 'money', currency: 'USD' });
const order = (title, status, total) => ({
  title,
  subtitle: 'Linen throw, Stoneware mug × 2',
  fields: [
    { label: 'Status', value: status, format: 'badge' },
    { label: 'Arrives', value: '2026-03-04', format: 'date' },
    { label: 'Total', ...money(total) },
  ],
});

export const parts = {
  text: {
    type: 'text',
    id: 'text',
    text: 'Returns are **free for 30 days** [1].\n\n1. Pack the item\n2. Print the [label](https://shop.example/label)\n\n| Zone | Days |\n| --- | --: |\n| Home | 2 |\n| Abroad | 7 |\n\n```\nRETURN-1042\n```',
  },
  record: result('record', { kind: 'record', ...order('Order A-1042', 'Shipped', 124) }),
  list: result('list', {
    kind: 'list',
    title: 'Your orders',
    items: [order('A-1042', 'Shipped', 124), order('A-1017', 'Delivered', 58.5)],
    more: 3,
  }),
  table: result('table', {
    kind: 'table',
    title: 'Delivery options',
    columns: ['Service', 'Tracked', 'Price'],
    rows: [
      [{ value: 'Standard' }, { value: false }, money(4)],
      [{ value: 'Express' }, { value: true }, money(12.5)],
    ],
  }),
  link: result('link', { kind: 'link', title: 'Return label', url: 'https://shop.example/label' }),
  image: result('image', { kind: 'image', title: 'Size chart', url: 'https://elsewhere.example/chart.png' }),
  running: {
    type: 'activity',
    id: 'running',
    agent: 'orders',
    tool: 'track',
    title: 'Track a parcel',
    status: 'running',
    progress: { message: 'Asking the carrier', fraction: 0.6 },
  },
  done: { type: 'activity', id: 'done', agent: 'orders', tool: 'find', title: 'Look up an order', status: 'done' },
  unknown: {
    type: 'activity',
    id: 'unknown',
    agent: 'orders',
    tool: 'refund',
    title: 'Refund an order',
    status: 'unknown',
  },
  actions: {
    type: 'actions',
    id: 'actions',
    agent: 'orders',
    actions: [
      { label: 'Track it', message: 'Track it' },
      { label: 'Cancel this order', tool: 'cancel', arguments: {} },
    ],
  },
  sources: {
    type: 'sources',
    id: 'sources',
    sources: [
      {
        number: 1,
        documentId: 'returns',
        title: 'Returns and refunds',
        url: 'https://shop.example/returns',
        excerpt: 'You can send anything back within 30 days of delivery, and we pay the postage.',
      },
    ],
  },
  file: { type: 'file', id: 'file', name: 'receipt.pdf', mediaType: 'application/pdf', size: 48_200 },
  error: { type: 'error', id: 'error', code: 'model_failed', message: 'The model failed.', retry: true },
  unsure: {
    type: 'error',
    id: 'unsure',
    code: 'outcome_unknown',
    message: 'Unknown.',
    subject: 'Refund an order',
    retry: false,
  },
};

export function message(messageParts, fields = {}) {
  return {
    id: 'm1',
    role: 'assistant',
    status: 'done',
    position: 1,
    seq: 1,
    createdAt: new Date().toISOString(),
    parts: messageParts,
    ...fields,
  };
}
