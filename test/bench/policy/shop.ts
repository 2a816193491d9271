import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createFoyer, type FoyerOptions, type TenantConfigInput } from 'foyer-chat';
import { startService } from './service.js';

/** Foyer, on a database of its own, in front of the shop's API. */
export async function startShop(options: FoyerOptions) {
  const service = await startService();
  const dataDir = await mkdtemp(join(tmpdir(), 'foyer-bench-'));
  delete process.env.MONGODB_URI;
  const foyer = await createFoyer({ dataDir, allowHosts: ['127.0.0.1'], logLevel: 'error', ...options });
  const { url } = await foyer.listen({ port: 0, host: '127.0.0.1' });
  let tenants = 0;

  async function addTenant(config: TenantConfigInput): Promise<string> {
    const { id } = await foyer.tenants.put(`shop-${++tenants}`, { ...config, rules: [] });
    const { contracts } = foyer.tenant(id);
    const draft = await contracts.submit({ protocol: 'sdk_api', agent_id: 'shop', url: service.documentUrl });
    await contracts.approve(draft.id, { install: 'automatic' });
    await foyer.tenants.put(id, config);
    return id;
  }

  async function close() {
    await Promise.all([foyer.close(), service.close()]);
    await rm(dataDir, { recursive: true, force: true });
  }
  return { foyer, url, service, addTenant, close };
}

export type Shop = Awaited<ReturnType<typeof startShop>>;
