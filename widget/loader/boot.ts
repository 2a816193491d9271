import type { BootOptions } from '../api.js';
import { carried } from './carried.js';
import { createLauncher } from './launcher.js';
import { openLobby } from './lobby.js';
import type { ChatModule, Greeter, LauncherState, Run, Shell } from './shell.js';
import { hasChatted, storageKey } from './tenure.js';

type Listener = (detail: unknown) => void;

/** Commands that can wait until something else needs the chat. */
const PATIENT = /^(identify|logout|setContext|update|close)$/;

export const complain = (...what: unknown[]): void => console.error('[Foyer]', ...what);

/** Starts one tenant's widget: draws the launcher, and holds commands until the chat has loaded. */
export function boot({ server, tenant, ...options }: BootOptions & { server: string }): Run {
  const launcher = createLauncher();
  const { host, button } = launcher;
  const listeners: Record<string, Set<Listener>> = {};
  const kept: HTMLElement[] = [];
  let state: LauncherState = {};
  let chat: Run | undefined;
  let download: Promise<ChatModule> | undefined;
  let greeter: Promise<ReturnType<Greeter>> | undefined;
  let facade: Promise<ReturnType<Greeter>> | undefined;
  let failures = 0;
  let ready = false;
  let destroyed = false;

  const inline = document.getElementsByTagName('foyer-chat');
  const restore = (): void => {
    const page = document.documentElement;
    if (destroyed || !page) return;
    // Beside the body, so that a router which replaces or copies the body neither loses nor doubles the widget.
    for (const element of kept) if (!element.isConnected) page.append(element);
    // An inline chat may be added anywhere and at any time, which matters only until the chat has loaded.
    for (const parent of [document, page]) observer.observe(parent, { childList: true, subtree: !chat });
    if (inline[0] && !failures) load();
  };
  const observer = new MutationObserver(restore);

  const tell = (listener: Listener, detail?: unknown): void => queueMicrotask(() => listener(detail));
  const shell: Shell = {
    server,
    tenant,
    options,
    listeners,
    keep: (element) => {
      kept.push(element);
      restore();
    },
    show: (next) => {
      state = next;
      draw();
    },
    focus: () => button.focus(),
    emit: (name, detail) => {
      for (const listener of listeners[name] ?? []) tell(listener, detail);
    },
  };

  const lobby = openLobby(shell);

  const fetchEarly = (name: string): Promise<ReturnType<Greeter>> =>
    import(/* @vite-ignore */ `${server}/widget/${name}.js`).then(({ greet }) => greet(shell, run, load)).finally(draw);

  const draw = (): void => {
    const { appearance, asked } = shell;
    launcher.draw(shell, state);
    if (tenant && !chat && (shell.intent || shell.framed)) facade ??= fetchEarly('facade');
    facade?.then((redraw) => redraw(state), complain);
    if (host.isConnected && (options.prompt || state.news || appearance?.prompts || (asked && appearance?.staffed)))
      greeter ??= fetchEarly('greeter');
    // A page is whole without a prompt.
    greeter?.then((redraw) => redraw(state), complain);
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
    fetchChat().then(async (module) => {
      // Starting the chat is a long task, which must not come between a tap and its answer.
      await shell.facade?.painted;
      if (chat || destroyed) return;
      const calls = lobby.close();
      module.define(server);
      chat = module.mount(shell);
      for (const call of calls) chat(...call);
    });

  const load = (): void => {
    prepare().catch((cause) => {
      const message = `Cannot load the chat from ${server}.`;
      complain(message, cause);
      shell.emit('error', { code: 'unreachable', message });
      shell.failed = true;
      // With no facade to say so, the launcher goes back to rest.
      facade?.catch(() => run('close'));
      draw();
    });
  };

  const appear = (): void => {
    if (ready || destroyed) return;
    ready = true;
    if (tenant) shell.keep(host);
    draw();
    shell.emit('ready');
  };

  const start = (): void => {
    restore();
    // The site's own bundle may define it.
    customElements.whenDefined('foyer-chat').then(load);
    if (!tenant || hasChatted(storageKey(server, tenant)) || carried()) load();
    // The launcher waits a moment for its colour and side, so that it does not change before the customer's eyes.
    setTimeout(appear, tenant ? 1000 : 0);
    if (!tenant) return;
    fetch(`${server}/tenants/${encodeURIComponent(tenant)}/appearance`)
      .then((response) => response.json())
      .then((body) => {
        if (body.error) {
          complain(body.error.message);
          shell.emit('error', body.error);
        } else shell.appearance = body;
        draw();
        chat?.('update');
      })
      .catch(() => complain(`Cannot load tenant "${tenant}" from ${server}. Do its origins list ${location.origin}?`))
      .finally(appear);
  };

  const run: Run = (command, ...args) => {
    // The chat checks the arguments of every other command.
    const [name, listener] = args as [string, Listener];
    if (command === 'tool') {
      run('on', command, name);
      return () => run('off', command, name);
    }
    if (command === 'on') {
      listeners[name] = (listeners[name] ?? new Set()).add(listener);
      if (name === 'ready' && ready) tell(listener);
    } else if (command === 'off') listeners[name]?.delete(listener);
    else if (command === 'destroy') {
      destroyed = true;
      observer.disconnect();
      chat?.(command);
      for (const element of kept) element.remove();
      draw();
    } else {
      if (command === 'update') Object.assign(options, args[0]);
      if (command === 'close') shell.framed = false;
      if (chat) chat(command, ...args);
      else {
        lobby.hold(command, ...args);
        if (!PATIENT.test(command)) {
          shell.framed = true;
          whenParsed(load);
        }
      }
      draw();
    }
  };

  button.onclick = () => run(shell.framed ? 'close' : chat ? 'toggle' : 'open');
  button.onpointerenter = button.onfocus = (event: Partial<PointerEvent>) => {
    shell.intent = true;
    draw();
    chat?.('update');
    // A finger's click is a moment away, so it only starts the download.
    (event.pointerType === 'mouse' ? prepare() : fetchChat()).catch(() => {});
  };
  whenParsed(start);
  return run;
}

function whenParsed(act: () => void): void {
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', act);
  else queueMicrotask(act);
}
