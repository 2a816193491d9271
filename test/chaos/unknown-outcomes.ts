import { cardsOf, type Evidence, saysUnknown } from './checker.js';

/** A likely cause for each reply that reports an unknown outcome. A "lost" one has no cause but a fault, or load. */
export function unknownOutcomes({ customers, ledger }: Evidence): { page: string[]; server: string[] } {
  const causes = { page: [], server: [] };
  for (const { stored, mishaps } of customers) {
    for (const reply of stored.filter(saysUnknown)) {
      const card = cardsOf(reply).at(-1);
      const ref = card?.arguments?.ref;
      const entry = ledger.find((one) => one.arguments.ref === ref);
      const other = entry ? 'lost after it ran' : 'lost before it ran';
      if (card?.tool !== 'cart') causes.server.push(entry?.failure ? 'tool made to fail' : other);
      else if (entry?.failure) causes.page.push('function made to hang');
      else causes.page.push(mishaps.has(ref) ? `tab ${mishaps.get(ref)}` : other);
    }
  }
  return causes;
}
