import type { TokenSource } from '../api.js';
import { userOf } from '../client/claims.js';
import type { Run, Shell } from './shell.js';
import {
  hasChatted,
  isReplaying,
  type Notice,
  nextTenure,
  readTenure,
  storageKey,
  storedTenants,
  writeTenure,
} from './tenure.js';

/** Commands that lapse when the person that they were given for has left. */
const PERSONAL = /^(identify|send|prefill|setContext)$/;

type Call = Parameters<Run>;

export interface Lobby {
  hold: Run;
  /** The calls that still stand. From now on the chat takes them itself. */
  close(): Call[];
}

/** Holds commands until the chat has loaded. A sign-in or a logout cannot wait, as the page may move on before that. */
export function openLobby(shell: Shell): Lobby {
  const { server, tenant } = shell;
  const key = storageKey(server, tenant);
  const tabs = new BroadcastChannel(key);
  let calls: Call[] = [];
  let { era } = readTenure(key);
  let user = '';
  /** The `identify` whose token is awaited. */
  let awaited: Call | undefined;

  const forget = (before = calls.length): void => {
    calls = calls.filter(([command], index) => index >= before || !PERSONAL.test(command));
    shell.facade?.clear();
    user = '';
    awaited = undefined;
  };
  /** A page in the back-forward cache hears nothing, so storage has the last word. */
  const catchUp = (mine = user): void => {
    const tenure = readTenure(key);
    if (tenure.era !== era && (!mine || tenure.user !== mine)) forget();
    era = tenure.era;
  };
  tabs.onmessage = ({ data }: MessageEvent<Notice>) => {
    // A tab that was frozen hears late, of things that have since been overtaken.
    if ((data.tenure?.at ?? 0) < readTenure(key).at) return;
    shell.notice = data;
    if (!data.token || (user && user !== data.tenure?.user)) forget();
  };

  const identify = async (call: Call, source: TokenSource): Promise<void> => {
    calls = calls.filter((other) => other !== awaited);
    awaited = call;
    const first = typeof source === 'string' ? source : source();
    shell.asked = [source, first, Date.now()];
    const token = await first;
    const named = userOf(token);
    if (awaited === call) catchUp(named);
    if (awaited !== call || !named) return;
    const tenure = nextTenure(readTenure(key), named);
    if (tenure.era !== era || (user && user !== named)) forget(calls.indexOf(call));
    [era, user, awaited] = [tenure.era, named, undefined];
    writeTenure(key, tenure);
    tabs.postMessage({ tenure, token });
  };

  return {
    hold: (...call) => {
      if (!awaited) catchUp();
      if (call[0] === 'logout') {
        forget();
        shell.notice = undefined;
        // A script tag that names no tenant speaks for all of its server's.
        for (const each of tenant ? [key] : storedTenants(server))
          logOut(each, tenant ? tabs : new BroadcastChannel(each));
        if (tenant) return;
      }
      calls.push(call);
      // The chat judges a replayed token, and reports one that is wrong or a function that fails.
      if (isReplaying()) call[2] = 'replayed';
      else if (tenant && call[0] === 'identify') identify(call, call[1] as TokenSource).catch(() => {});
    },
    close: () => {
      catchUp();
      awaited = undefined;
      tabs.close();
      return calls;
    },
  };
}

/** A browser in which nothing was stored stays so. */
function logOut(key: string, tabs: BroadcastChannel): void {
  const before = readTenure(key);
  const tenure = before.at || hasChatted(key) ? nextTenure(before, '') : undefined;
  if (tenure) writeTenure(key, tenure);
  tabs.postMessage({ tenure });
}
