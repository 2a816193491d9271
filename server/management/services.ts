import type { Actor } from '../../shared/admin/access.js';
import type { TenantConfig } from '../../shared/config/config.js';
import type { Actions } from '../conversations/actions.js';
import type { Files } from '../conversations/files/files.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import type { ReaderPool } from '../knowledge/reading/reader-pool.js';
import type { Sources } from '../knowledge/sources/sources.js';
import type { Audit } from '../platform/events/audit.js';
import type { Identity } from '../platform/identity/identity.js';
import type { Mailer } from '../platform/mail/mailer.js';
import type { Outbound } from '../platform/outbound/outbound.js';
import type { Registered } from '../tenants/check/references.js';
import type { MeteredModels } from '../tenants/limits/metered-models.js';
import type { Tenants } from '../tenants/tenants.js';
import type { Webhooks } from '../tenants/webhooks/webhooks.js';
import type { Connections } from '../tools/connections/connections.js';
import type { Registry } from '../tools/contracts/registry/registry.js';
import type { TenantKeys } from './admin/keys.js';
import type { ConversationServices } from './conversations-api.js';
import type { InboxNotice } from './inbox/inbox-api.js';
import type { SavedReplies } from './inbox/saved-replies.js';
import type { Insights } from './insights/insights.js';
import type { Stops } from './notices/stops.js';
import type { Attempts } from './staff/attempts.js';
import type { Staff } from './staff/staff.js';
import type { TenantData } from './tenant-data.js';
import type { StoredTests } from './tests/stored-tests.js';
import type { Trials } from './trials/trials.js';

/** What the SDK is made from. */
export interface SdkServices extends ConversationServices {
  /** Who is calling over HTTP. Absent in process. */
  actor?: Actor;
  tenants: Tenants;
  data: TenantData;
  trials: Trials;
  tests: StoredTests;
  files: Files;
  savedReplies: SavedReplies;
  announce(notice: InboxNotice): void;
  registry: Registry;
  knowledge: Knowledge;
  sources: Sources;
  readers: ReaderPool;
  metered: MeteredModels;
  outboundOf(tenant: string): Promise<Outbound>;
  audit: Audit;
  actions: Actions;
  connections: Connections;
  webhooks: Webhooks;
  mailer: Mailer;
  stops: Stops;
  insights: Insights;
  identity: Identity;
  keys: TenantKeys;
  staff: Staff;
  attempts: Attempts;
  /** Throws if the console is off, or has no address yet. */
  consoleUrl(): string;
  allowHosts: string[];
  registered(): Registered;
  mainModel(config: TenantConfig): string;
  url(): string | undefined;
}
