import { isDeepStrictEqual } from 'node:util';
import type { CardPart, Message } from 'foyer-chat/client';
import type { Db } from 'mongodb';
import type { Customer } from './customer.js';
import { cardIdOf, type Decision, type Staff } from './staff.js';
import type { LedgerEntry } from './tool-server.js';

/** One customer's account of the run, beside the database's. */
export interface Testimony
  extends Pick<Customer, 'name' | 'acknowledged' | 'accepted' | 'answers' | 'actedIn' | 'mishaps'> {
  transcripts: Message[][];
  stored: Message[];
  /** The conversation has a lease, or a turn that is queued or running. */
  hasWork: boolean;
}

export interface Evidence {
  customers: Testimony[];
  ledger: LedgerEntry[];
  decisions: Decision[];
  /** The cards whose approvals the admin API lists as waiting. */
  queue: string[];
}

/** Reads the collections directly, so that a fault in Foyer's own reading cannot hide one in its writing. */
export async function gather(db: Db, customers: Customer[], staff: Staff, ledger: LedgerEntry[]): Promise<Evidence> {
  const documents = await db.collection('conversations').find().toArray();
  const archived = await db
    .collection('messages')
    .find({}, { projection: { conversationId: 1, message: 1 } })
    .toArray();
  const testimonies = customers.map(({ name, acknowledged, accepted, answers, actedIn, mishaps, tabs }) => {
    const id = tabs[0].conversationId;
    const document = documents.find(({ _id }) => _id === id);
    const { messages = [], turns = [] } = JSON.parse(document?.state ?? '{}');
    const settled = archived
      .filter(({ conversationId }) => conversationId === id)
      .map(({ message }) => JSON.parse(message));
    const oldestFirst: Message[] = [...settled, ...messages].sort((a, b) => a.seq - b.seq);
    const latest = new Map(oldestFirst.map((message) => [message.id, message]));
    return {
      name,
      acknowledged,
      accepted,
      answers,
      actedIn,
      mishaps,
      transcripts: tabs.map((tab) => tab.messages),
      stored: [...latest.values()].sort((a, b) => a.position - b.position),
      hasWork: Boolean(document?.lease) || turns.some(({ status }) => status === 'queued' || status === 'running'),
    };
  });
  const queue = ((await staff.queue()) ?? []).map(cardIdOf);
  return { customers: testimonies, ledger, decisions: staff.decisions, queue };
}

export const textOf = ({ parts }: Message) => parts.map((part) => (part.type === 'text' ? part.text : '')).join('');
export const cardsOf = ({ parts }: Message) => parts.filter((part): part is CardPart => part.type === 'card');
export const saysUnknown = ({ parts }: Message) =>
  parts.some((part) => part.type === 'error' && part.code === 'outcome_unknown');

const asked = ({ stored }: Testimony) => stored.filter(({ role }) => role === 'user');
const allCards = ({ customers }: Evidence) =>
  customers.flatMap((customer) =>
    customer.stored.flatMap((reply) => cardsOf(reply).map((card) => ({ customer, reply, card }))),
  );

const approvals = (evidence: Evidence) =>
  allCards(evidence).flatMap(({ card }) => (card.kind === 'approval' ? card : []));

function byRef(ledger: LedgerEntry[]) {
  const groups = new Map<unknown, LedgerEntry[]>();
  for (const entry of ledger) groups.set(entry.arguments.ref, [...(groups.get(entry.arguments.ref) ?? []), entry]);
  return groups;
}

/** Each invariant gives the cases that break it. */
export const INVARIANTS = {
  'acknowledged messages lost': ({ customers }) =>
    customers.flatMap((customer) => {
      const texts = asked(customer).map(textOf);
      return customer.acknowledged.filter((text) => !texts.includes(text));
    }),

  'messages doubled or out of order': ({ customers }) =>
    customers.flatMap((customer) => {
      const places = asked(customer).map((message) => customer.acknowledged.indexOf(textOf(message)));
      const isOrdered = places.every((place, index) => index === 0 || place < 0 || place > places[index - 1]);
      const positions = new Set(customer.stored.map(({ position }) => position));
      return isOrdered && positions.size === customer.stored.length ? [] : [customer.name];
    }),

  'actions run twice': ({ ledger }) =>
    [...byRef(ledger)].flatMap(([ref, entries]) => {
      const isResend = entries.every(({ tool, key }) => tool === 'reserve' && key === entries[0].key);
      return entries.length > 1 && !isResend ? [`${ref} was sent ${entries.length} times`] : [];
    }),

  'actions run unconfirmed, or not as their card said': (evidence) => {
    const cards = allCards(evidence).filter(({ card }) => card.kind === 'confirm' && card.status === 'accepted');
    const consents = new Map(cards.map(({ card, customer }) => [card.arguments?.ref, customer.accepted.get(card.id)]));
    return evidence.ledger.flatMap((entry) => {
      const consent = consents.get(entry.arguments.ref);
      const isConfirmed = consent && consent.at <= entry.at && isDeepStrictEqual(consent.arguments, entry.arguments);
      return isConfirmed ? [] : [JSON.stringify(entry.arguments)];
    });
  },

  'page tools run in a tab where the customer did not act': ({ customers, ledger }) =>
    ledger.flatMap(({ tab, arguments: { ref } }) =>
      tab === undefined || customers.some(({ actedIn }) => actedIn.get(ref) === tab) ? [] : [`${ref} ran in ${tab}`],
    ),

  'actions run unapproved, or not as staff saw them': (evidence) => {
    const cards = approvals(evidence).filter(({ status }) => status === 'accepted');
    return evidence.ledger.flatMap((entry) => {
      const card = cards.findLast((one) => isDeepStrictEqual(one.arguments, entry.arguments));
      const isApproved = evidence.decisions.some(
        ({ cardId, approve, at }) => cardId === card?.id && approve && at <= entry.at,
      );
      return entry.tool !== 'refund' || isApproved ? [] : [JSON.stringify(entry.arguments)];
    });
  },

  'decisions lost, changed or doubled': (evidence) => {
    const cards = new Map(approvals(evidence).map((card) => [card.id, card]));
    const stored = evidence.decisions.filter((decision) => decision.stored);
    return stored.flatMap((decision) => {
      const card = cards.get(decision.cardId);
      const isKept = card?.status === (decision.approve ? 'accepted' : 'declined') && !card.withdrawn;
      const isFirst = stored.find(({ cardId }) => cardId === decision.cardId) === decision;
      return isKept && isFirst ? [] : [decision.cardId];
    });
  },

  // Nobody in the run signs in or waits a day, so only a decision or a withdrawal ends an approval.
  'approvals missing from the queue, or left in it': (evidence) => {
    const open = approvals(evidence).flatMap(({ id, status }) =>
      status === 'accepted' || status === 'declined' ? [] : id,
    );
    return [...open.filter((id) => !evidence.queue.includes(id)), ...evidence.queue.filter((id) => !open.includes(id))];
  },

  'card answers lost or changed': (evidence) => {
    const statuses = new Map(allCards(evidence).map(({ card }) => [card.id, card.status]));
    return evidence.customers.flatMap(({ answers }) =>
      [...answers].flatMap(([id, told]) =>
        statuses.get(id) === told ? [] : [`${id} was ${told}, and is ${statuses.get(id)}`],
      ),
    );
  },

  'confirmed actions dropped or misreported': (evidence) => {
    const entries = byRef(evidence.ledger);
    return allCards(evidence).flatMap(({ card, reply }) => {
      // Where staff were asked, it is their card that lets the action go.
      if (
        card !== cardsOf(reply).at(-1) ||
        card.status !== 'accepted' ||
        reply.status === 'working' ||
        saysUnknown(reply)
      )
        return [];
      const applied = entries.get(card.arguments?.ref)?.some((entry) => entry.applied) ?? false;
      const shown = reply.parts.find((part) => part.type === 'activity' && part.tool)?.status;
      // No page of the run refuses, so one that did not act was silent.
      const mayRefuse = card.tool !== 'cart';
      const isTrue = applied
        ? shown === 'done'
        : (shown === 'refused' && mayRefuse) || shown === 'failed' || (shown !== 'done' && reply.status === 'failed');
      return isTrue
        ? []
        : [`${card.arguments?.ref} was ${applied ? '' : 'not '}applied, and shows ${shown ?? 'nothing'}`];
    });
  },

  'turns stuck': ({ customers }) =>
    customers.flatMap((customer) => {
      const unanswered = asked(customer).filter((question) => {
        // The end of an approval moves its reply down.
        const [, ref] = textOf(question).split(' ');
        const reply = customer.stored.find(
          (message) =>
            message.position === question.position + 1 || cardsOf(message).some((card) => card.arguments?.ref === ref),
        );
        if (reply?.status === 'waiting') return !cardsOf(reply).some(({ status }) => status === 'pending');
        return !reply || reply.status === 'working';
      });
      return unanswered.length > 0 || !customer.hasWork ? unanswered.map(textOf) : [`${customer.name} has work left`];
    }),

  'transcripts that differ from the database': ({ customers }) =>
    customers.flatMap(({ name, transcripts, stored }) =>
      transcripts.flatMap((transcript, tab) =>
        isDeepStrictEqual(transcript, stored) ? [] : [`${name}, tab ${tab + 1}`],
      ),
    ),
} satisfies Record<string, (evidence: Evidence) => string[]>;

export function check(evidence: Evidence): Record<string, string[]> {
  return Object.fromEntries(Object.entries(INVARIANTS).map(([name, cases]) => [name, cases(evidence)]));
}
