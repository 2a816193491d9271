import type { Admin, FoundSite, KnowledgeSource, StoredTenant } from 'foyer-chat/admin';
import { originsOf } from '../../../../shared/site-address.js';
import { FIRST_COLLECTION, namespaceOf, readerOf } from '../knowledge/readers.js';

/** The source that the guide makes. */
export const SITE_SOURCE = 'site';

export function siteAddress({ config }: StoredTenant, source: KnowledgeSource | undefined): string {
  return source?.url ?? config.origins.find((origin) => !origin.includes('*')) ?? '';
}

export function firstNamespace({ config }: StoredTenant): string {
  return Object.keys(config.agents).flatMap((agent) => namespaceOf(config, agent) ?? [])[0] ?? FIRST_COLLECTION;
}

/** Allows the site, has its pages read, and makes a first agent. From here on, the tag gives a working assistant. */
export async function adoptSite(
  admin: Admin,
  id: string,
  site: FoundSite,
  earlier: KnowledgeSource | undefined,
): Promise<void> {
  const stored = await admin.tenants.get(id);
  const { config, version } = stored;
  const namespace = earlier?.namespace ?? firstNamespace(stored);
  const url = new URL(site.url);
  const left = earlier ? originsOf(new URL(earlier.url)) : [];
  const origins = [...new Set([...site.origins, ...config.origins.filter((origin) => !left.includes(origin))])];
  const agent = readerOf(namespace, site.name ?? url.hostname.replace(/^www\./, ''));
  const agents = Object.keys(config.agents).length === 0 && { agents: { [FIRST_COLLECTION]: agent } };
  await admin.tenants.patch(id, { origins, ...agents }, { ifVersion: version });
  const { sources } = admin.tenant(id).knowledge;
  const isRead = (await sources.list()).some(
    (one) => one.id !== SITE_SOURCE && one.url === site.url && one.namespace === namespace,
  );
  if (isRead) return;
  await sources.put(SITE_SOURCE, { url: site.url, namespace, everyHours: earlier?.everyHours });
  await sources.sync(SITE_SOURCE, { wait: false });
}
