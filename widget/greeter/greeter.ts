import { fetchUnread } from '../client/fetch-unread.js';
import { followAddress, openingHere } from '../loader/address.js';
import { earlyWords } from '../loader/early-words.js';
import type { Greeter, LauncherState, Prompt } from '../loader/shell.js';
import { createBubble } from './bubble.js';
import { createDismissals } from './dismissals.js';

// What speaks first, with no chat on the page: the prompt above the launcher, and news for a user who is new to this browser.
// The loader fetches it only for a page that has a use for it.

/** The dismissal that stands for all of the tenant's own prompts. */
const CHATTING = '*';

declare const WORDS: Record<string, object>;

export const greet: Greeter = (shell, run, load) => {
  const { server, tenant = '', options } = shell;
  const dismissals = createDismissals(server, tenant);
  const life = new AbortController();
  let state: LauncherState = {};
  let shown: Prompt | undefined;
  let asked: typeof shell.asked;
  /** The prompt of this address, once the customer has been here for long enough. */
  let due: string | undefined;
  let opening: ReturnType<typeof openingHere>;
  let timer: ReturnType<typeof setTimeout> | undefined;

  const dismiss = (): void => {
    if (shown) dismissals.add(shown.id);
    draw();
  };
  const bubble = createBubble({
    open: () => run('open'),
    dismiss: () => {
      // The focus loads the chat, so only a keyboard, which would lose its place, is given it.
      if (bubble.host.shadowRoot?.querySelector(':focus-visible')) shell.focus();
      dismiss();
    },
  });
  shell.keep(bubble.host);

  const draw = (): void => {
    const { appearance } = shell;
    const { launcher, name, side, colorScheme } = { ...appearance, ...options };
    const { say } = earlyWords(shell, WORDS);
    const text = options.prompt ?? (dismissals.has(CHATTING) ? undefined : due);
    const prompts = [state.news, text ? { id: text, text: say(`${text}`), author: name && say(name) } : undefined];
    shown =
      state.open || shell.framed || launcher === 'none'
        ? undefined
        : prompts.find((each) => each && !dismissals.has(each.id));
    bubble.draw(shown, { side, colorScheme, dismiss: say('dismiss') });
  };

  const arrive = (): void => {
    const here = openingHere(shell.appearance);
    if (here === opening) return;
    opening = here;
    due = undefined;
    clearTimeout(timer);
    timer = setTimeout(
      () => {
        due = here?.prompt;
        draw();
      },
      (here?.promptAfterSeconds ?? 0) * 1000,
    );
    draw();
  };
  followAddress(() => (bubble.host.isConnected ? arrive() : life.abort()), life.signal);

  /** Once the chat is there, it asks for itself. */
  const askForNews = async (): Promise<void> => {
    if (!shell.appearance?.staffed || state.label || !shell.asked || shell.asked === asked) return;
    asked = shell.asked;
    const unread = await fetchUnread(server, tenant, await asked[1]);
    if (unread?.awaited) load();
  };

  return (next) => {
    state = next;
    if (state.open) {
      for (const id of [CHATTING, options.prompt]) if (id) dismissals.add(id);
    }
    arrive();
    draw();
    // The chat reports a token that cannot be fetched.
    askForNews().catch(() => {});
  };
};
