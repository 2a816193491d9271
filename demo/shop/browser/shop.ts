// The shop's own script: signs the visitor in to the assistant, sends the suggestions, and keeps the orders live.
{
  // The widget replaces this queue with the real function when it loads.
  const queue: unknown[][] = [];
  if (!('Foyer' in window))
    Object.assign(window, { Foyer: Object.assign((...call: unknown[]) => queue.push(call), { q: queue }) });

  Foyer('identify', async () => (await fetch('/assistant-token')).text());

  // A chat that stays open from one page to the next sends no event, so the room for it is remembered.
  const makeRoom = (isOpen: boolean): void => {
    document.body.classList.toggle('chatting', isOpen);
    sessionStorage.chatting = isOpen;
  };
  makeRoom(sessionStorage.chatting === 'true');
  Foyer('on', 'open', () => makeRoom(true));
  Foyer('on', 'close', () => makeRoom(false));

  for (const button of document.querySelectorAll<HTMLElement>('[data-send]')) {
    button.addEventListener('click', () => {
      Foyer('open');
      Foyer('send', button.dataset.send ?? '');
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
