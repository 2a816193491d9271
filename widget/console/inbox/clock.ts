import type { ReactiveControllerHost } from 'lit';

const TICK_MS = 10_000;

/** Draws `host` again now and then, so that "2 min ago" stays true. It asks the server nothing. */
export function keepTime(host: ReactiveControllerHost): void {
  let timer: ReturnType<typeof setInterval> | undefined;
  host.addController({
    hostConnected: () => {
      timer = setInterval(() => host.requestUpdate(), TICK_MS);
    },
    hostDisconnected: () => clearInterval(timer),
  });
}
