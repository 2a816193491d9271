import { FoyerError, messageOf } from '../../../shared/errors.js';
import { addressesMeant } from '../../../shared/site-address.js';
import type { ProcessPool } from '../../platform/offload/process-pool.js';
import type { Outbound } from '../../platform/outbound/outbound.js';
import { type PageScan, scanPage } from './page-scan.js';

const LIMITS = { timeoutMs: 15_000, maxBytes: 5 * 2 ** 20 };
const SCAN = { module: new URL(`./page-scan.${import.meta.url.slice(-2)}`, import.meta.url).href, run: scanPage };

export interface Browser {
  tenant: string;
  /** With the tenant's host rules. */
  outbound: Outbound;
  readers: Pick<ProcessPool, 'run'>;
}

export type OpenedPage = { asked: URL; url: URL } & (
  | { scan: PageScan }
  | { scan?: undefined; problem: string; isSilent?: true }
);

/** Tries what the address may mean, in turn. If nothing opens, it gives the problem with the likeliest that answered. */
export async function openPage(address: string, browser: Browser): Promise<OpenedPage> {
  const [likeliest, ...others] = addressesMeant(address);
  let best = await visit(likeliest, browser);
  for (const other of others) {
    if (best.scan) break;
    const page = await visit(other, browser);
    if (page.scan || (best.isSilent && !page.isSilent)) best = page;
  }
  return best;
}

async function visit(asked: URL, { tenant, outbound, readers }: Browser): Promise<OpenedPage> {
  try {
    const response = await outbound.fetch(asked, { headers: { accept: 'text/html, */*;q=0.8' }, ...LIMITS });
    const { ok, status, headers } = response;
    const bytes = new Uint8Array(await response.arrayBuffer());
    const url = new URL(response.url);
    const type = headers.get('content-type') ?? 'text/html';
    if (!ok) return { asked, url, problem: refusal(url, status) };
    if (!/html/i.test(type)) return { asked, url, problem: `${url.href} is a file, not a web page.` };
    const scan = await readers.run(SCAN, { bytes, type }, { tenant });
    scan.policies.push(...(headers.get('content-security-policy')?.split(',') ?? []));
    return { asked, url, scan };
  } catch (error) {
    if (!(error instanceof FoyerError)) throw error;
    const advice = error.code === 'forbidden' ? ' Whoever runs this Foyer server can add it.' : '';
    return { asked, url: asked, problem: messageOf(error) + advice, isSilent: true };
  }
}

function refusal({ host, href }: URL, status: number): string {
  if (status === 404 || status === 410) return `There is no page at ${href} (error ${status}).`;
  if (status === 401 || status === 403)
    return `${host} turned Foyer away (error ${status}). It may need a password, or block programs.`;
  return `${host} answered with error ${status}. It may be down for the moment.`;
}
