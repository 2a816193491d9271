import { StringDecoder } from 'node:string_decoder';
import { ProviderFailure } from './failure.js';
import { StreamedResponse } from './light-fetch.js';

const MAX_RESPONSE_BYTES = 64 * 1024 * 1024;

/** Hands over a response's text as it arrives. Each piece restarts `watchdog`, the timer that gives up on silence. */
export async function readBody(
  response: Response,
  watchdog: NodeJS.Timeout,
  onText: (text: string) => void,
): Promise<void> {
  const decoder = new StringDecoder();
  let bytes = 0;
  const take = (chunk: Uint8Array): void => {
    watchdog.refresh();
    bytes += chunk.length;
    if (bytes > MAX_RESPONSE_BYTES) throw new ProviderFailure('its response has no end', { retryable: false });
    onText(decoder.write(chunk));
  };
  if (response instanceof StreamedResponse) return response.each(take);
  for await (const chunk of response.body ?? []) take(chunk);
}
