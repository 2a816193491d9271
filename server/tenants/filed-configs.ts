import type { Collection } from 'mongodb';
import { type TenantConfig, tenantConfigSchema } from '../../shared/config/config.js';
import { hideKeys } from './provider-keys.js';
import type { TenantRecord } from './records.js';

/** What each tenant's config files held when `foyer serve` last put them. */
export class FiledConfigs {
  readonly #tenants: Collection<TenantRecord>;

  constructor(tenants: Collection<TenantRecord>) {
    this.#tenants = tenants;
  }

  async read(id: string): Promise<TenantConfig | undefined> {
    const filed = (await this.#tenants.findOne({ _id: id }))?.filed;
    return filed ? tenantConfigSchema.parse(JSON.parse(filed)) : undefined;
  }

  async write(id: string, config: TenantConfig): Promise<void> {
    const filed = JSON.stringify(hideKeys(config));
    await this.#tenants.updateOne({ _id: id, live: { $exists: true } }, { $set: { filed } });
  }
}
