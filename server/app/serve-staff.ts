import { FoyerError } from '../../shared/errors.js';
import { Sessions } from '../management/admin/sessions.js';
import { Tokens } from '../management/admin/tokens.js';
import type { SdkServices } from '../management/services.js';
import { PasswordSignIn } from '../management/staff/password-sign-in.js';
import { SingleSignOn } from '../management/staff/single-sign-on.js';
import { managementApi } from '../management/tenant-api.js';
import type { RateLimits } from '../tenants/limits/rate-limits.js';
import { adminRoutes } from '../transport/admin-routes.js';
import { consoleRoutes } from '../transport/console-routes.js';
import type { Foundations } from './foundations.js';

/** The admin API and the console, which are off without an admin key. */
export function serveStaff(foundations: Foundations, sdk: SdkServices, limits: RateLimits): Sessions | undefined {
  const { options, collections, keyring, addresses, life, transport } = foundations;
  const { adminKey, oidc } = options;
  if (!adminKey) return undefined;
  const { keys, staff, audit, mailer } = sdk;
  const tokens = new Tokens(collections, adminKey);
  const sessions = new Sessions({ tokens, adminKey, keys, staff, limits });
  adminRoutes(transport.router, {
    sessions,
    tokens,
    staff,
    passwords: new PasswordSignIn({ ...sdk, tokens }),
    sso: oidc && new SingleSignOn(oidc, staff, keyring),
    sendsMail: mailer.isOn,
    notice: () => addresses.notice,
    addresses,
    audit,
    sdkFor: (actor) => managementApi({ ...sdk, actor }),
    baseUrlOf: (request) => transport.mounts.baseUrlOf(request),
  });
  consoleRoutes(transport.router);
  life.every(1000, "Checking the sessions of staff's sockets", () => staff.followers.check());
  return sessions;
}

/** For a link that someone is sent. It never comes from a request's `Host`, which the sender chooses. */
export function consoleUrlOf({ options, transport: { mounts } }: Foundations): string {
  if (!options.adminKey) throw consoleIsOff();
  if (!mounts.url)
    throw new FoyerError('invalid_config', 'Foyer has no address yet. Listen first, or set "publicUrl".');
  return `${mounts.url}/console/`;
}

export async function consoleLink(foundations: Foundations, sessions: Sessions | undefined): Promise<string> {
  if (!sessions) throw consoleIsOff();
  return `${consoleUrlOf(foundations)}#link=${await sessions.link()}`;
}

function consoleIsOff(): FoyerError {
  return new FoyerError('invalid_config', 'The console is off. Give createFoyer an "adminKey".');
}
