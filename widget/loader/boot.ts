import type { BootOptions } from '../api.js';
import { createLauncher } from './launcher.js';
import { isTokenSource, keysIn, presenceOf, presences } from './presence.js';
import { type ChatModule, type LauncherState, type Run, type Shell, storageKey } from './shell.js';

type Listener = (detail: unknown) => void;

/** Commands that can wait until something else needs the chat. */
const PATIENT = /^(identify|logout|setContext|update|close)$/;
/** Commands that lapse when the person that they were given for has left. */
const PERSONAL = /^(send|prefill|setContext)$/;

export const complain = (...what: unknown[]): void => console.error('[Foyer]', ...what);

/** Starts one tenant's widget: draws the launcher, and holds commands until the chat has loaded. */
export function boot({ server, tenant, ...options }: BootOptions & { server: string }): Run {
  const { host, button, draw } = createLauncher();
  const listeners: Record<string, Set<Listener>> = {};
  const queue: [turn: number, call: Parameters<Run>][] = [];
  const kept: HTMLElement[] = [];
  let state: LauncherState = {};
  let chat: Run | undefined;
  let download: Promise<ChatModule> | undefined;
  let failures = 0;
  let ready = false;
  let destroyed = false;
  // A logout must be done before the page moves on, and must reach tabs whose chat has not loaded.
  const presence = tenant ? presenceOf(storageKey(server, tenant)) : undefined;

  // Beside the body, so that a router which replaces or copies the body neither loses nor doubles the widget.
  const restore = (): void => {
    const page = document.documentElement;
    if (destroyed || !page) return;
    for (const element of kept) if (!element.isConnected) page.append(element);
    for (const parent of [document, page]) observer.observe(parent, { childList: true });
  };
  const observer = new MutationObserver(restore);

  const tell = (listener: Listener, detail?: unknown): void => queueMicrotask(() => listener(detail));
  const shell: Shell = {
    server,
    tenant,
    options,
    keep: (element) => {
      kept.push(element);
      restore();
    },
    show: (next) => {
      state = next;
      draw(shell, state);
    },
    focus: () => button.focus(),
    emit: (name, detail) => {
      for (const listener of listeners[name] ?? []) tell(listener, detail);
    },
  };

  // A browser remembers a failed import, so each new attempt has a new address.
  const fetchChat = (): Promise<ChatModule> =>
    (download ??= import(/* @vite-ignore */ `${server}/widget/chat.js${failures ? `?${failures}` : ''}`)
      .then((entry) => entry.default)
      .catch((cause) => {
        failures++;
        download = undefined;
        throw cause;
      }));

  const prepare = (): Promise<void> =>
    fetchChat().then((module) => {
      if (chat || destroyed) return;
      module.define(server);
      chat = module.mount(shell);
      for (const [turn, call] of queue.splice(0)) {
        if (!PERSONAL.test(call[0]) || turn >= (presence?.since ?? 0)) chat(...call);
      }
    });

  const load = (): void => {
    button.ariaBusy = 'true';
    prepare()
      .catch((cause) => {
        const message = `Cannot load the chat from ${server}.`;
        complain(message, cause);
        shell.emit('error', { code: 'unreachable', message });
      })
      .finally(() => {
        button.ariaBusy = null;
      });
  };

  const appear = (): void => {
    if (ready || destroyed) return;
    ready = true;
    draw(shell, state);
    if (tenant) shell.keep(host);
    shell.emit('ready');
  };

  const start = (): void => {
    if (!tenant || document.querySelector('foyer-chat') || presence?.used) load();
    // The launcher waits a moment for its colour and side, so that it does not change before the customer's eyes.
    setTimeout(appear, tenant ? 1000 : 0);
    if (!tenant) return;
    fetch(`${server}/tenants/${encodeURIComponent(tenant)}/appearance`, { credentials: 'omit' })
      .then((response) => response.json())
      .then((body) => {
        if (body.error) {
          complain(body.error.message);
          shell.emit('error', body.error);
        } else shell.appearance = body;
        draw(shell, state);
        chat?.('update', {});
      })
      .catch(() => complain(`Cannot load tenant "${tenant}" from ${server}. Do its origins list ${location.origin}?`))
      .finally(appear);
  };

  const run: Run = (command, ...args) => {
    // The chat checks the arguments of every other command.
    const [name, listener] = args as [string, Listener];
    if (command === 'on') {
      listeners[name] = (listeners[name] ?? new Set()).add(listener);
      if (name === 'ready' && ready) tell(listener);
    } else if (command === 'off') listeners[name]?.delete(listener);
    else if (command === 'destroy') {
      destroyed = true;
      observer.disconnect();
      chat?.(command);
      host.remove();
      presence?.withdraw(shell);
    } else if (presence && command === 'logout') presence.logout();
    else if (presence && command === 'identify' && isTokenSource(name)) presence.identify(name, shell);
    else {
      if (command === 'logout') logOutEverywhere(server);
      if (command === 'update') Object.assign(options, args[0]);
      draw(shell, state);
      if (chat) return chat(command, ...args);
      queue.push([presence?.turn ?? 0, [command, ...args]]);
      if (!PATIENT.test(command)) whenParsed(load);
    }
  };

  button.onclick = () => run(chat ? 'toggle' : 'open');
  button.onpointerenter = button.onfocus = () => {
    shell.intent = true;
    chat?.('update', {});
    prepare().catch(() => {});
  };
  whenParsed(start);
  return run;
}

function whenParsed(act: () => void): void {
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', act);
  else queueMicrotask(act);
}

/** A script tag that names no tenant speaks for all of its server's, whether or not this page shows their chat. */
function logOutEverywhere(server: string): void {
  const keys = [...presences().keys(), ...keysIn('localStorage')].map((name) => name.split(/[ #]/)[0] ?? '');
  for (const key of new Set(keys)) if (key === storageKey(server, key.split(':')[1])) presenceOf(key).logout();
}
