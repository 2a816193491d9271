import type { Collection } from 'mongodb';
import { forEvery } from '../platform/database/every.js';
import type { Keyring } from '../platform/identity/keyring.js';
import { identityContext, type PastRevision, providersContext, type TenantRecord } from './records.js';

interface Sealed {
  name: string;
  store(): Promise<unknown>;
}

/** Encrypts every tenant's secrets again, each on its own, so that one which does not open holds up no other. */
export function resealTenants(
  keyring: Keyring,
  tenants: Collection<TenantRecord>,
  past: Collection<PastRevision>,
): Promise<void> {
  async function* everySealed(): AsyncGenerator<Sealed> {
    for await (const { _id, live, identity = [] } of tenants.find({ live: { $exists: true } })) {
      const field = (path: string, sealed: string, context: string): Sealed => ({
        name: `tenant "${_id}", ${path}`,
        store: () => tenants.updateOne({ _id, [path]: sealed }, { $set: { [path]: keyring.reseal(sealed, context) } }),
      });
      yield* identity.map(({ secret }, index) => field(`identity.${index}.secret`, secret, identityContext(_id)));
      if (live?.providers) yield field('live.providers', live.providers, providersContext(_id));
    }
    for await (const { _id, tenant, version, providers = '' } of past.find({ providers: { $exists: true } })) {
      yield {
        name: `tenant "${tenant}", the providers of version ${version}`,
        store: () =>
          past.updateOne({ _id }, { $set: { providers: keyring.reseal(providers, providersContext(tenant)) } }),
      };
    }
  }
  return forEvery(
    everySealed(),
    ({ name }) => name,
    ({ store }) => store(),
  );
}
