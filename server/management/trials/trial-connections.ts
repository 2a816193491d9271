import type { AgentContract, ApprovedContract } from '../../../shared/contract.js';
import type { GatewayServices } from '../../assistant/gateway/dispatch.js';
import type { Access } from '../../tools/connections/access.js';
import type { Connections } from '../../tools/connections/connections.js';
import { providerOf } from '../../tools/connections/scopes.js';
import type { Lineage } from '../../tools/contracts/registry/lineage.js';
import type { Registry } from '../../tools/contracts/registry/registry.js';
import { awaitsSignIn } from '../../tools/contracts/review/sign-in-tool.js';
import type { Setup, TrialRecords } from './trial-records.js';

const WITHOUT_CREDENTIAL: Access = { status: 'ready', account: 'trial' };

/** A trial's `user` is only a tester's word, so nothing is signed in their name, and nothing of theirs is looked up. */
export function needsCustomersCredential(contract: AgentContract, { caller, foreseen }: Setup): boolean {
  const { auth } = contract;
  if (auth.type === 'none') return false;
  if (awaitsSignIn(contract) || foreseen.some((source) => source.contract.agent_id === contract.agent_id)) return true;
  if (auth.type === 'user_jwt') return caller.user.signedIn;
  return auth.type !== 'api_key' || auth.owner === 'user';
}

/** Installs and connections that exist for one trial. Their cards are real, and accepting one is all that it takes. */
export function trialConnections(
  real: Pick<Connections, 'access' | 'offeredTo'>,
  setup: Setup,
  records: Pick<TrialRecords, 'progress' | 'note'>,
): GatewayServices['connections'] & Pick<Connections, 'offeredTo'> {
  const { id, nobody, foreseen, keptServers } = setup;
  const isForeseen = (source: ApprovedContract): boolean => foreseen.some((one) => one.id === source.id);
  return {
    offeredTo: async (_caller, lineage) => {
      const approved = await real.offeredTo(nobody, lineage);
      return [...approved.filter((one) => !one.configured || keptServers.includes(one.contract.agent_id)), ...foreseen];
    },
    isInstalled: async (_caller, { install, contract }) =>
      install === 'automatic' || (await records.progress(id)).installed.includes(contract.agent_id),
    install: (_caller, { contract }) => records.note(id, 'installed', contract.agent_id),
    access: async (_caller, source, scopes) => {
      const { contract } = source;
      if (!isForeseen(source) && !needsCustomersCredential(contract, setup)) return real.access(nobody, source, scopes);
      const card = connectCardOf(contract, scopes);
      return !card || (await records.progress(id)).connected.includes(contract.agent_id) ? WITHOUT_CREDENTIAL : card;
    },
    rejected: async () => {},
    forbidden: async () => {},
  };
}

/** The registry's contracts, and beside them the draft's own. */
export function trialContracts(
  real: Pick<Registry, 'pinned' | 'isRevoked'>,
  { foreseen }: Setup,
): Pick<Registry, 'pinned' | 'isRevoked'> {
  const own = (id: string): ApprovedContract | undefined => foreseen.find((source) => source.id === id);
  return {
    pinned: async (tenant: string, ids: string[], lineage?: Lineage) =>
      (await Promise.all(ids.map((id) => own(id) ?? real.pinned(tenant, [id], lineage)))).flat(),
    isRevoked: async (tenant, id) => !own(id) && real.isRevoked(tenant, id),
  };
}

function connectCardOf({ auth, display_name }: AgentContract, scopes: string[]): Access | undefined {
  if (auth.type === 'oauth2')
    return {
      status: 'connect',
      method: 'oauth2',
      provider: providerOf(auth),
      scopes: scopes.map((name) => ({ name })),
    };
  const asksForKey = auth.type === 'api_key' && auth.owner === 'user';
  return asksForKey ? { status: 'connect', method: 'api_key', provider: display_name, scopes: [] } : undefined;
}
