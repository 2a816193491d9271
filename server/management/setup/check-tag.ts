import type { TagCheck, TagFault, TagSighting } from '../../../shared/admin/setup.js';
import { isLocalHost } from '../../../shared/site-address.js';
import { shorten } from '../../../shared/words.js';
import { originAllowed } from '../../tenants/origins.js';
import type { OpenedPage } from './open-page.js';
import { lackingIn } from './page-policy.js';
import type { PageScan } from './page-scan.js';

const JUST_NOW_MS = 10 * 60_000;
const RUNS = /^(|module|(text|application)\/(java|ecma)script)$/i;

export interface Expected {
  tenant: string;
  origins: string[];
  /** Where browsers reach Foyer, if the process knows. */
  server: string | undefined;
  sightings: TagSighting[];
}

type Fault = [fault: TagFault, message: string];

export function checkTag(page: OpenedPage, expected: Expected): TagCheck {
  const { href: url, origin } = page.url;
  const found: Fault | undefined = page.scan ? faultOn(page.url, page.scan, expected) : ['unreachable', page.problem];
  if (!found) return { url, message: 'The tag is on the page, and nothing stands in its way.' };
  const [fault, message] = found;
  // A tag manager adds the tag only in a browser, and a browser may get in where this server does not.
  const isSeen = expected.sightings.some(
    (one) => one.origin === origin && Date.now() - Date.parse(one.at) < JUST_NOW_MS,
  );
  if (isSeen && (fault === 'missing' || fault === 'unreachable') && originAllowed(origin, expected.origins))
    return { url, message: `Foyer cannot see the tag on this page, but a browser on ${origin} has just loaded it.` };
  return { url, fault, message };
}

function faultOn(page: URL, scan: PageScan, expected: Expected): Fault | undefined {
  const base = URL.canParse(scan.base ?? '', page) ? new URL(scan.base ?? '', page) : page;
  const isOurs = ({ src = '', 'data-tenant': tenant }: Record<string, string>): boolean =>
    src.includes('/widget.js')
      ? tenant !== undefined || src.startsWith(`${expected.server}/`)
      : tenant === expected.tenant;
  const faults = scan.scripts
    .filter(isOurs)
    .map((tag) => faultOf(tag, { page, base, policies: scan.policies }, expected));
  if (faults.length > 0) return faults.includes(undefined) ? undefined : faults[0];
  if (scan.stray === 'text')
    return [
      'shown_as_text',
      'The tag was pasted as text, so visitors see it and it does not run. Paste it where your site takes HTML or custom code.',
    ];
  if (scan.stray) return ['commented_out', 'The tag is inside a comment, a <noscript> or a <template>. Move it out.'];
  return [
    'missing',
    'The tag is not on this page. Publish your change, and clear your site’s cache. If a tag manager adds it, open the page in your browser and check again.',
  ];
}

function faultOf(
  { src = '', type = '', nonce, 'data-tenant': given }: Record<string, string>,
  { page, base, policies }: { page: URL; base: URL; policies: string[] },
  { tenant, server, origins }: Expected,
): Fault | undefined {
  if (/[“”‘’″]/.test(src + given))
    return ['not_run', 'An editor has turned the tag’s quotes into curly ones. Copy it again, and paste it as code.'];
  if (!src || !URL.canParse(src, base) || !RUNS.test(type.trim()))
    return ['not_run', 'The tag has been changed so that it does not run. A cookie banner may be holding it back.'];
  const script = new URL(src, base);
  const loaded = script.origin + script.pathname;
  if (!given) return ['no_tenant', `The tag names no tenant. Add data-tenant="${tenant}" to it.`];
  if (given !== tenant)
    return [
      'other_tenant',
      `The tag on the page is for "${shorten(given, 80)}", and this is "${tenant}". Copy it again.`,
    ];
  if (server && loaded !== new URL(`${server}/widget.js`).href)
    return ['other_server', `The tag loads ${shorten(loaded, 200)}, and this server is at ${server}. Copy it again.`];
  if (isLocalHost(script.hostname) && !isLocalHost(page.hostname))
    return [
      'private_server',
      `Your customers cannot reach ${script.host}. Whoever runs this Foyer server must give it a public address, as "publicUrl".`,
    ];
  if (page.protocol === 'https:' && script.protocol === 'http:' && !isLocalHost(script.hostname))
    return [
      'insecure',
      'Your site uses HTTPS and this Foyer server does not, so browsers block the tag. Serve Foyer over HTTPS.',
    ];
  const lacking = lackingIn(policies, page, script, nonce);
  if (lacking.length > 0)
    return [
      'blocked_by_policy',
      `Your site’s Content Security Policy blocks the chat. It needs: ${lacking.join('; ')}`,
    ];
  if (originAllowed(page.origin, origins)) return undefined;
  return ['origin_not_allowed', `The tag is there, but ${page.origin} is not among the sites that may show the chat.`];
}
