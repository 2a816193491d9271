import type { RequestListener } from 'node:http';
import type { Ledger } from '../ledger.js';

/** A partner's server. Foyer reaches it only over HTTP, and it shares no data with the shop. */
export interface Service {
  listener: RequestListener;
  ledger: Ledger;
}

export interface ServiceOptions {
  /** Its own address. */
  url: string;
  /** Its own data folder. */
  folder: string;
  /** Whose per-call user tokens it trusts. */
  foyerUrl: string;
  tenant: string;
}
