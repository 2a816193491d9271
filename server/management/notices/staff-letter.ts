import type { Letter } from '../../platform/mail/letter.js';

/** How many of each sort wait, and the id of one of them. */
export type Backlog = Record<'requested' | 'approvals' | 'missed', { count: number; id?: string }>;

const PILES = [
  {
    sort: 'requested',
    page: 'inbox',
    one: 'A customer is waiting for a person',
    many: 'customers are waiting for a person',
  },
  {
    sort: 'approvals',
    page: 'approvals',
    one: 'A request is waiting for approval',
    many: 'requests are waiting for approval',
  },
  { sort: 'missed', page: 'inbox', one: 'A missed request needs a reply', many: 'missed requests need a reply' },
] as const;

/** It holds counts and a link. What customers wrote stays in the console, where roles and erasure reach it. */
export function backlogLetter(tenant: string, backlog: Backlog, consoleUrl: string): Letter | undefined {
  const piles = PILES.map(({ sort, page, one, many }) => {
    const { count, id } = backlog[sort];
    return { count, page, id: count === 1 ? id : undefined, line: count === 1 ? one : `${count} ${many}` };
  }).filter(({ count }) => count > 0);
  const [first] = piles;
  if (!first) return undefined;
  const path = [tenant, first.page, first.id ?? []].flat().map(encodeURIComponent).join('/');
  return {
    subject: `${first.line} at ${tenant}`,
    paragraphs: piles.length > 1 ? piles.map(({ line }) => `${line}.`) : ['Nobody on the team has dealt with it yet.'],
    button: { label: first.page === 'inbox' ? 'Open the inbox' : 'Open approvals', url: `${consoleUrl}#/${path}` },
    footer: `You get this because you are on the team of ${tenant}.`,
  };
}
