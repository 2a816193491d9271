// The shop's own script: signs the visitor in to the assistant, sends the suggestions, and keeps the orders live.
type Command = ((...call: unknown[]) => void) & { q?: unknown[][] };

{
  const page: Window & { Foyer?: unknown } = window;
  const queue: unknown[][] = [];
  page.Foyer ??= Object.assign((...call: unknown[]) => queue.push(call), { q: queue });
  // The widget replaces the queue above with the real function when it loads.
  const foyer: Command = (...call) => (page.Foyer as Command)(...call);

  foyer('identify', async () => (await fetch('/assistant-token')).text());

  foyer('on', 'open', () => document.body.classList.add('chatting'));
  foyer('on', 'close', () => document.body.classList.remove('chatting'));

  for (const button of document.querySelectorAll<HTMLElement>('[data-send]')) {
    button.addEventListener('click', () => {
      foyer('open');
      foyer('send', button.dataset.send);
    });
  }

  const account = document.querySelector('#account');
  let live: EventSource | undefined;
  // A browser allows six connections to one host, so tabs in the background give theirs up.
  const follow = (): void => {
    live?.close();
    if (!account || document.hidden) return;
    live = new EventSource('/live');
    live.addEventListener('message', (event) => {
      const before = new Set([...account.querySelectorAll('li')].map((item) => item.textContent));
      account.innerHTML = JSON.parse(event.data);
      for (const item of account.querySelectorAll('li'))
        item.classList.toggle('changed', !before.has(item.textContent));
    });
  };
  document.addEventListener('visibilitychange', follow);
  follow();
}
