import { SMALL_JSON } from '../../platform/offload/offload.js';

/** As much of a body as is needed to say what went wrong. The rest is not read. */
export async function startOfBody(response: Response): Promise<string> {
  const reader = response.body?.getReader();
  const chunks: Uint8Array[] = [];
  for (let size = 0; reader && size <= SMALL_JSON; ) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value);
    size += value.length;
  }
  await reader?.cancel();
  return new TextDecoder().decode(Buffer.concat(chunks).subarray(0, SMALL_JSON));
}
