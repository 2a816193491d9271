import { randomBytes } from 'node:crypto';
import { adminRoutes } from '../../../shared/admin/operations.js';
import { misfit } from '../admin/published-shapes.js';

export const PASSWORD = 'a long enough password';
const ROUTES = new Map(adminRoutes().map((route) => [route.name, route]));
let browsers = 0;

export const newAddress = () => `${randomBytes(5).toString('hex')}@acme.example`;
export const tokenOf = (link: string) => link.replace(/.*#\w+=/, '');

/** The console's requests, with a cookie jar and an address of their own. Start the server with `trustProxy: 1`. */
export function browserAt(url: string) {
  const headers = { 'x-foyer-console': '1', 'x-forwarded-for': `198.51.${++browsers >> 8}.${browsers & 255}` };
  /** `at` holds the path's parameters, and the query. */
  async function send(name, at = {}, body?) {
    const { method, path, parameters } = ROUTES.get(name);
    const query = new URLSearchParams(Object.entries(at).filter(([key]) => !parameters.includes(key)));
    const target = path.replace(/:(\w+)/g, (_, key) => encodeURIComponent(at[key] ?? 'x'));
    const response = await fetch(`${url}/admin/v1${target}?${query}`, { method, headers, body: JSON.stringify(body) });
    const cookie = response.headers.get('set-cookie');
    if (cookie) headers.cookie = cookie.split(';')[0];
    return response;
  }
  async function call(name, at = {}, body?) {
    const response = await send(name, at, body);
    const answer = response.status === 204 ? undefined : await response.json();
    if (!response.ok) throw Object.assign(new Error(answer.error.message), answer.error);
    const problem = misfit(name, answer);
    if (problem) throw new Error(`${name} does not fit its published shape: ${problem}`);
    return answer;
  }
  return {
    headers,
    send,
    call,
    signIn: (email, password = PASSWORD) => call('session.signIn', {}, { email, password }),
    accept: (link, password = PASSWORD) => call('session.accept', {}, { token: tokenOf(link), password }),
    /** Nothing once the session has ended. */
    roles: async () => (await (await send('session.get')).json()).roles,
  };
}

/** Someone who has accepted an invitation, and is signed in. */
export async function join(server, tenant, role, { email = newAddress(), name = 'Ana', password = PASSWORD } = {}) {
  const { id, link } = await server.foyer.tenant(tenant).staff.invite({ email, name, role });
  const browser = browserAt(server.url);
  await browser.accept(link, password);
  return { ...browser, id, email };
}
