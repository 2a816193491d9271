import type { Logger } from 'pino';
import type { Events } from '../../../platform/events/events.js';
import type { Adapters } from './adapters.js';
import type { AgentRecords } from './agent-records.js';
import type { Catalogue } from './catalogue.js';
import type { Announce } from './events.js';
import type { Snapshots } from './snapshots.js';
import type { TenantSecrets } from './tenant-secrets.js';
import type { Versions } from './versions.js';

/** What the registry's workflows are made from. Each picks the ones that it uses. */
export interface Parts {
  records: AgentRecords;
  snapshots: Snapshots;
  versions: Versions;
  catalogue: Catalogue;
  secrets: TenantSecrets;
  adapters: Adapters;
  announce: Announce;
  events: Pick<Events, 'raise'>;
  log: Logger;
}
