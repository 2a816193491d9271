import { ProviderFailure } from './failure.js';

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

/** Hands over a response's text as it arrives. Each piece restarts `watchdog`, the timer that gives up on silence. */
export async function readBody(
  response: Response,
  watchdog: NodeJS.Timeout,
  onText: (text: string) => void,
): Promise<void> {
  const decoder = new TextDecoder();
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    watchdog.refresh();
    bytes += chunk.length;
    if (bytes > MAX_RESPONSE_BYTES) throw new ProviderFailure('its response has no end', { retryable: false });
    onText(decoder.decode(chunk, { stream: true }));
  }
}
