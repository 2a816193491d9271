import type { TenantConfig } from '../platform/config/config.js';
import type { Identity } from '../platform/identity/identity.js';
import type { Registered } from '../tenants/check/references.js';
import type { Tenants } from '../tenants/tenants.js';
import type { TenantKeys } from './admin/keys.js';
import type { ConversationServices } from './conversations-api.js';

/** What the SDK is made from. */
export interface SdkServices extends ConversationServices {
  tenants: Tenants;
  identity: Identity;
  keys: TenantKeys;
  allowHosts: string[];
  registered(): Registered;
  mainModel(config: TenantConfig): string;
  url(): string | undefined;
}
