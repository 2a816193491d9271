import type { Collection } from 'mongodb';
import type { Logger } from 'pino';
import type { FoyerEvent } from '../../../shared/admin/events.js';
import { covers } from '../../../shared/admin/roles.js';
import { waitingApprovals } from '../../conversations/approval-queue.js';
import { pendingApprovals } from '../../conversations/approvals.js';
import type { Conversations } from '../../conversations/conversations.js';
import type { Collections } from '../../platform/database/collections.js';
import type { Deliveries } from '../../platform/deliveries/deliveries.js';
import type { Mailer } from '../../platform/mail/mailer.js';
import type { Staff } from '../staff/staff.js';
import type { MailLinks } from './links.js';
import { type Cause, Reminders } from './reminders.js';
import { type Backlog, backlogLetter } from './staff-letter.js';
import { recipientOf, type Stops } from './stops.js';

/** Someone who has the inbox open may take it first. A request is missed after minutes, so this is short. */
const HEAD_START_MS = 5000;
/** The least time between a tenant's notices, while a customer waits, and when only a missed request does. */
const GAP_MS = { waiting: 5 * 60_000, missed: 60 * 60_000 };

interface StaffNoticesOptions {
  collections: Collections;
  conversations: Conversations;
  deliveries: Deliveries;
  mailer: Mailer;
  staff: Pick<Staff, 'members'>;
  stops: Stops;
  links: MailLinks;
  consoleUrl(): string;
  log: Logger;
}

/** Tells a team that hand-offs or approvals wait. One notice covers all that waits, so a rush is no flood. */
export class StaffNotices {
  readonly #options: StaffNoticesOptions;
  readonly #reminders: Reminders | undefined;
  /** When each tenant's last notice was written. */
  readonly #last: Collection<{ _id: string; at: Date }>;

  constructor(options: StaffNoticesOptions, isOn: boolean) {
    this.#options = options;
    this.#last = options.collections.db.collection('staff_notices');
    this.#reminders = isOn ? new Reminders(options, 'staff', (cause) => this.#look(cause)) : undefined;
  }

  /** A sink of events. */
  async keep(events: FoyerEvent[]): Promise<void> {
    await Promise.all(events.filter(needsStaff).map((event) => this.#reminders?.add(event, HEAD_START_MS)));
  }

  async eraseTenant(tenant: string): Promise<void> {
    await this.#last.deleteOne({ _id: tenant });
  }

  async #look({ conversationId, at }: { conversationId: string; at: Date }): Promise<Date | undefined> {
    const conversation = await this.#options.conversations.read(conversationId);
    const { tenant, handoff } = conversation;
    const isWaiting = handoff?.status === 'requested' || pendingApprovals(conversation).length > 0;
    if (!isWaiting && handoff?.status !== 'missed') return undefined;
    const last = (await this.#last.findOne({ _id: tenant }))?.at.getTime() ?? 0;
    // An event bears the time before its write, so a notice just after it may have missed it.
    if (last > at.getTime() + HEAD_START_MS / 5) return undefined;
    const next = last + GAP_MS[isWaiting ? 'waiting' : 'missed'];
    if (next > Date.now()) return new Date(next);
    const now = new Date();
    if (await this.#notify(tenant, last))
      await this.#last.updateOne({ _id: tenant }, { $max: { at: now } }, { upsert: true });
    return undefined;
  }

  /** Processes that do this at once have read the same `last`, so their mail has the same key. Says if there was anyone to tell. */
  async #notify(tenant: string, last: number): Promise<boolean> {
    const { staff, stops, links, mailer, consoleUrl } = this.#options;
    const members = await staff.members(tenant);
    const onDuty = members.filter(({ status, role }) => status === 'active' && covers(role, 'support'));
    const letter = onDuty.length > 0 && backlogLetter(tenant, await this.#backlogOf(tenant), consoleUrl());
    if (!letter) return false;
    for (const { id, email } of onDuty) {
      const recipient = recipientOf(tenant, 'staff', email);
      if (await stops.has(recipient)) continue;
      const stop = { label: 'Stop these emails', url: links.make({ action: 'stop', recipient, language: 'en' }) };
      const expiresAt = new Date(Date.now() + 24 * 60 * 60_000);
      await mailer.send({ ...letter, to: email, tenant, key: `notice/${last}/${id}`, stop, expiresAt });
    }
    return true;
  }

  async #backlogOf(tenant: string): Promise<Backlog> {
    const { conversations } = this.#options;
    const pile = async (handoff: 'requested' | 'missed'): Promise<Backlog['missed']> => {
      const filter = { tenant, handoff: { $exists: true, $eq: handoff } };
      const one = await conversations.collection.findOne(filter, { projection: { _id: 1 } });
      return { count: await conversations.collection.countDocuments(filter), id: one?._id };
    };
    const { total, approvals } = await waitingApprovals(conversations, tenant, { limit: 1 });
    return {
      requested: await pile('requested'),
      approvals: { count: total, id: approvals[0]?.id },
      missed: await pile('missed'),
    };
  }
}

/** A request that merely ran out of time has had its notice. */
function needsStaff(event: FoyerEvent): event is FoyerEvent & Cause {
  if (event.type === 'approval') return event.status === 'pending';
  if (event.type !== 'handoff') return false;
  const { status, closed, messageLeft, email } = event;
  return status === 'requested' || (status === 'missed' && Boolean(closed || messageLeft || email));
}
