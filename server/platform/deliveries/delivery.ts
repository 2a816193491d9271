/** Something on its way out of Foyer. It is tried until it arrives or is given up, whichever process is running by then. */
export interface DeliveryRecord {
  _id: string;
  /** Empty for what belongs to no one tenant. */
  tenant: string;
  /** Names its carrier. Absent for a webhook's delivery. */
  channel?: string;
  userId?: string;
  conversationId?: string;
  /** Only its carrier reads it. */
  payload: string;
  status: 'pending' | 'delivered' | 'failed';
  /** Goes up when a process claims the delivery, and so fences one whose claim ran out. */
  attempts: number;
  /** While pending: the next attempt, or the end of a claim. */
  dueAt?: Date;
  error?: string;
  createdAt: Date;
}

export interface Failure {
  error: string;
  isFinal?: boolean;
}

/** It is not yet time. This counts as no attempt. */
export interface Postponement {
  notBefore: Date;
}

/** Takes the deliveries of one channel to where they go. */
export interface Carrier<Carried extends DeliveryRecord = DeliveryRecord> {
  channel: string | undefined;
  /** Each tenant has receivers of its own, so one that is slow must not hold up the others'. */
  isPerTenant: boolean;
  /** A delivery that has ended may be asked for again. Otherwise its payload is dropped. */
  keepsPayload: boolean;
  /** One attempt, of less than a minute. To throw is to fail for now. */
  send(delivery: Carried, signal: AbortSignal): Promise<Failure | Postponement | undefined>;
  gaveUp(delivery: Carried, reason: string): void;
}
