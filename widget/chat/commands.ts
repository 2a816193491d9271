import type { JsonObject } from '../../shared/json.js';
import type { TokenSource, WidgetEvents } from '../api.js';
import { claimsOf } from '../client/claims.js';
import type { Run, Shell } from '../loader/shell.js';
import { isReplaying, storageKey, storedTenants } from '../loader/tenure.js';
import type { FloatingChat } from './floating-chat.js';
import { FIRST_TOKEN_MS, isTokenSource, presenceOf, presences } from './presence.js';
import { OPTIONS, shells } from './tag-options.js';

const EVENTS: (keyof WidgetEvents)[] = ['message', 'unread', 'card', 'connection', 'error'];

/** Puts the floating chat on the page, and returns what carries out `Foyer(...)` calls on it. */
export function mount(shell: Shell): Run {
  const own = shell.tenant ? (document.createElement('foyer-chat') as FloatingChat) : undefined;
  const listening = new AbortController();
  shells.add(shell);
  update(own, shell);
  if (own) {
    Object.assign(own, { shell, server: shell.server, tenant: shell.tenant });
    own.toggleAttribute('floating', true);
    if (shell.notice) own.presence?.hear(shell.notice);
    shell.keep(own);
  } else {
    for (const name of EVENTS) {
      const relay = (event: Event): void => shell.emit(name, (event as CustomEvent).detail);
      document.addEventListener(`foyer-${name}`, relay, listening);
    }
  }

  let identifications = 0;
  /** With no tenant on the tag and no chat on the page, the token says whose chats it is for when they come. */
  const identifyAhead = async (source: TokenSource, replayed: boolean): Promise<void> => {
    const identification = identifications;
    const tenant = `${claimsOf(typeof source === 'string' ? source : await source()).aud}`;
    if (identification === identifications)
      presenceOf(storageKey(shell.server, tenant)).identify(source, shell, { replayed });
  };

  return (command, argument, mark) => {
    if (/^(identify|logout|destroy)$/.test(command)) identifications++;
    if (command === 'destroy') {
      listening.abort();
      shells.delete(shell);
      own?.visit?.tab.write({ open: false });
      own?.end();
      own?.remove();
      for (const presence of [own?.presence, ...presences.values()]) presence?.withdraw(shell);
      return;
    }
    try {
      const chat = own ?? document.querySelector<FloatingChat>('foyer-chat');
      const replayed = mark === 'replayed' || isReplaying();
      if (replayed && chat?.presence?.outdated && /^(setContext|send|prefill)$/.test(command)) return;
      if (command === 'identify' && isTokenSource(argument)) {
        const presence = chat?.presence;
        if (presence) presence.identify(argument, shell, { first: answerOf(argument, shell), replayed });
        else
          identifyAhead(argument, replayed).catch((cause) =>
            console.error('[Foyer] The token could not be fetched.', cause),
          );
        return;
      }
      if (command === 'logout' && !own) {
        // A script tag that names no tenant speaks for all of its server's, whether or not this page shows their chat.
        for (const key of new Set([...presences.keys(), ...storedTenants(shell.server)])) presenceOf(key).logout();
        if (!chat) return;
      }
      if (command === 'update') return update(chat, shell, argument);
      if (!chat) throw new Error(`"${command}" needs data-tenant on the script tag, or a <foyer-chat> on the page.`);
      // Each method checks its own argument.
      const commands: Record<string, () => void> = {
        open: () => chat.focus(),
        close: () => chat.toggle(false),
        toggle: () => chat.toggle(),
        send: () => chat.send(argument as string),
        prefill: () => chat.prefill(argument as string),
        identify: () => chat.identify(argument as TokenSource),
        logout: () => chat.logout(),
        setContext: () => chat.setContext(argument as JsonObject),
        newConversation: () => chat.newConversation(),
      };
      if (!Object.hasOwn(commands, command)) {
        throw new Error(
          `There is no command "${command}". Use ${Object.keys(commands).join(', ')}, update, tool, on, off, boot or destroy.`,
        );
      }
      commands[command]?.();
    } catch (error) {
      const { message } = error as Error;
      console.error('[Foyer]', message);
      shell.emit('error', { code: 'invalid_request', message });
    }
  };
}

/** What this function has only just given the loader, which spares the site a second call. */
function answerOf(source: TokenSource, shell: Shell): string | Promise<string> | undefined {
  const [asked, token, at = 0] = shell.asked ?? [];
  if (asked !== source) return undefined;
  shell.asked = undefined;
  return at > Date.now() - FIRST_TOKEN_MS ? token : undefined;
}

/** Every chat on the page falls back to the tag's options. What the page has just `changed` also outranks this one's own. */
function update(chat: FloatingChat | null | undefined, { appearance }: Shell, changed: unknown = {}): void {
  if (chat) chat.appearance ??= appearance;
  for (const name in OPTIONS) if (chat && name in Object(changed)) chat[name as keyof typeof OPTIONS] = undefined;
  for (const each of document.querySelectorAll<FloatingChat>('foyer-chat')) each.requestUpdate();
}
