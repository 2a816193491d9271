import { createHmac } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import { FoyerError, messageOf } from '../../../shared/errors.js';

// A backup is gzipped lines: a heading, then each collection's line followed by its documents, then an end mark.
// A document is BSON in base64, which keeps its types and its keys exactly. Every other line is JSON.

const lineSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('foyer-backup'),
    /** Of the database. */
    format: z.int().min(1),
    createdAt: z.iso.datetime(),
    secretCheck: z.string(),
    /** Only one that Foyer generated, which its owner has nowhere else. */
    secret: z.string().optional(),
  }),
  z.object({ kind: z.literal('collection'), name: z.string(), indexes: z.array(z.record(z.string(), z.json())) }),
  z.object({ kind: z.literal('end') }),
]);

export type Entry = z.infer<typeof lineSchema> | { kind: 'document'; bson: Buffer };
export type Heading = Extract<Entry, { kind: 'foyer-backup' }>;

export function lineOf(entry: Entry): string {
  return `${entry.kind === 'document' ? entry.bson.toString('base64') : JSON.stringify(entry)}\n`;
}

/** Tells whether a secret is the backup's, and nothing about it. */
export function secretCheckOf(secret: string): string {
  return createHmac('sha256', secret).update('foyer-backup').digest('base64url');
}

export async function* entriesOf(file: string): AsyncGenerator<Entry> {
  const input = pipeline(createReadStream(file), createGunzip(), () => {});
  try {
    for await (const line of createInterface({ input })) {
      yield line.startsWith('{')
        ? lineSchema.parse(JSON.parse(line))
        : { kind: 'document', bson: Buffer.from(line, 'base64') };
    }
  } finally {
    input.destroy();
  }
}

/** Reads the whole file, so that a restore never begins from one that is cut short or damaged. */
export async function checkedHeading(file: string): Promise<Heading> {
  let first: Entry | undefined;
  let last: Entry | undefined;
  let cause = 'it is not a whole backup from "foyer backup"';
  try {
    for await (last of entriesOf(file)) first ??= last;
    if (first?.kind === 'foyer-backup' && last?.kind === 'end') return first;
  } catch (error) {
    if (error instanceof Error && 'syscall' in error) cause = messageOf(error);
  }
  throw new FoyerError('invalid_request', `${file} cannot be restored: ${cause}. Nothing was changed.`);
}
