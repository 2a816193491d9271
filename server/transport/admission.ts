import type { TenantConfig } from '../../shared/config/config.js';
import { FoyerError } from '../../shared/errors.js';
import { handshakeSchema } from '../../shared/requests.js';
import type { User } from '../../shared/user.js';
import { OFFLINE_MODEL } from '../models/model.js';
import type { Identity } from '../platform/identity/identity.js';
import { appearanceOf } from '../tenants/appearance.js';
import type { RateLimits } from '../tenants/limits/rate-limits.js';
import { originAllowed } from '../tenants/origins.js';
import type { Tenant, Tenants } from '../tenants/tenants.js';
import { pageToolNames } from '../tools/page/page-tools.js';
import type { ClientAddresses } from './client-address.js';
import { parseEvent } from './parse-event.js';
import type { ChatSocket, SocketState } from './socket.js';

export interface AdmissionServices {
  tenants: Pick<Tenants, 'current' | 'sightings'>;
  identity: Pick<Identity, 'admit'>;
  limits: Pick<RateLimits, 'admitConnection'>;
  addresses: Pick<ClientAddresses, 'ofCustomer'>;
  mainModel(config: TenantConfig): string;
  /** Pages that Foyer itself serves, such as the console, may show any tenant's widget. */
  isOwnOrigin(origin: string): boolean;
}

/** The tenant, if this page may use it. CORS does not guard a WebSocket, so this is the check that counts. */
export async function tenantFor(services: AdmissionServices, id: string, origin: string | undefined): Promise<Tenant> {
  const tenant = await services.tenants.current(id);
  if (origin === undefined || originAllowed(origin, tenant.config.origins) || services.isOwnOrigin(origin))
    return tenant;
  const fix =
    origin === 'null'
      ? 'Serve the page over HTTP; a file or a sandboxed frame has no origin.'
      : `Add "${origin}" to that tenant's "origins".`;
  throw new FoyerError('origin_not_allowed', `Tenant "${id}" does not allow the origin ${origin}. ${fix}`);
}

export function assertSignedIn(tenant: string, config: TenantConfig, user: User): void {
  if (!config.require_sign_in || user.signedIn) return;
  throw new FoyerError(
    'sign_in_required',
    `Tenant "${tenant}" is for signed-in users. Call Foyer('identify', token), or pass "token".`,
  );
}

export async function admit(services: AdmissionServices, { handshake }: ChatSocket): Promise<SocketState> {
  const request = parseEvent('The handshake', handshakeSchema, handshake.auth);
  const { config } = await tenantFor(services, request.tenant, handshake.headers.origin);
  const from = services.addresses.ofCustomer({ headers: handshake.headers, peer: handshake.address });
  services.limits.admitConnection(request.tenant, from, config.limits);
  const { user, token, expiresAt } = await services.identity.admit(request);
  assertSignedIn(request.tenant, config, user);
  const pageTools = pageToolNames(config);
  const session = {
    user: { id: user.id, signedIn: user.signedIn, name: user.name },
    token,
    appearance: appearanceOf(config),
    offlineModel: services.mainModel(config) === OFFLINE_MODEL,
    maxMessageChars: config.limits.max_message_chars,
    attachments: config.attachments.enabled ? { maxBytes: config.attachments.max_bytes } : undefined,
    handoff: config.handoff.enabled,
    pageTools: pageTools.length > 0 ? pageTools : undefined,
  };
  return { caller: { tenant: request.tenant, user, ...from }, limits: config.limits, session, expiresAt };
}
