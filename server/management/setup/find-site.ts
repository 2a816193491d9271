import type { FoundSite } from '../../../shared/admin/setup.js';
import { originsOf } from '../../../shared/site-address.js';
import type { OpenedPage } from './open-page.js';

export function siteOf(page: OpenedPage): FoundSite {
  const { asked, url } = page;
  const at = (home: URL): FoundSite => ({
    url: new URL(asked.pathname === '/' ? '/' : '.', home).href,
    origins: originsOf(home),
  });
  // It may be a sign-in service or a parked domain, whose pages must not get the chat.
  if (!`.${url.hostname}`.endsWith(`.${asked.hostname.replace(/^www\./, '')}`))
    return { ...at(asked), problem: `It leads to ${url.origin}. If that is your site, give that address.` };
  return page.scan ? { ...at(url), name: page.scan.name } : { ...at(url), problem: page.problem };
}
