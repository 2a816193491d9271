import type { Sharp } from 'sharp';

/** Anthropic refuses a longer side once a request has more than 20 images, and models scale down to less anyway. */
const MAX_SIDE = 2000;
/** A conversation's 20 files then fit a request of 32 MB, as base64. */
const MAX_BYTES = 1024 * 1024;
/** The providers' lowest limit is 5 MB of base64. */
const MAX_UNSCALED_BYTES = (5 * 1024 * 1024 * 3) / 4;
const TIMEOUT_SECONDS = 10;
/** Ollama and llama.cpp read no WebP, and OpenAI no animation. */
const READ_BY_ALL = ['image/png', 'image/jpeg'];

export interface ModelImage {
  mediaType: string;
  base64: string;
}

/**
 * A copy that every provider takes, upright and small enough. It is made on libuv's threads, off the event loop.
 * Undefined for an image that is both damaged and large.
 */
export async function imageForModel(bytes: Buffer, mediaType: string): Promise<ModelImage | undefined> {
  const image = await scaled(bytes, mediaType).catch(() =>
    // A provider may still read it. If not, the model is asked again with a note.
    bytes.length <= MAX_UNSCALED_BYTES ? { bytes, mediaType } : undefined,
  );
  return image && { mediaType: image.mediaType, base64: image.bytes.toString('base64') };
}

async function scaled(bytes: Buffer, mediaType: string): Promise<{ bytes: Buffer; mediaType: string }> {
  const { default: sharp } = await import('sharp');
  const open = (): Sharp => sharp(bytes, { failOn: 'none', autoOrient: true }).timeout({ seconds: TIMEOUT_SECONDS });
  const { width, height, orientation = 1 } = await open().metadata();
  const fits = Math.max(width, height) <= MAX_SIDE && bytes.length <= MAX_BYTES;
  if (fits && orientation === 1 && READ_BY_ALL.includes(mediaType)) return { bytes, mediaType };
  for (let side = MAX_SIDE; ; side = Math.floor(side * 0.7)) {
    const copy = await open()
      .resize(side, side, { fit: 'inside', withoutEnlargement: true })
      .flatten({ background: 'white' })
      .jpeg({ quality: 85 })
      .toBuffer();
    if (copy.length <= MAX_BYTES) return { bytes: copy, mediaType: 'image/jpeg' };
  }
}
