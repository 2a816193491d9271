/** One thing that a service did or refused. Every attempt is written down, so a call that ran twice would show twice. */
export interface Entry {
  at: string;
  source: string;
  text: string;
}

/** What the shop's page needs of a service, to show its entries and to reset it. */
export interface Ledger {
  readonly data: { readonly entries: Entry[] };
  on(event: 'change', listener: () => void): unknown;
  off(event: 'change', listener: () => void): unknown;
  reset(): void;
}

export function entry(source: string, text: string): Entry {
  return { at: new Date().toISOString(), source, text };
}
