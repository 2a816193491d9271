import { createHash } from 'node:crypto';
import type { StepRecord } from '../journal/step-record.js';

// A prompt is stored as pieces of its JSON, each named by its hash and kept once. These shapes are stored, and so is
// the reliance on `pieceId` and `journaledTexts`: neither may change.

export const ID_CHARS = 12;
/** A shorter text costs less to keep again than to name. */
const MIN_PIECE_CHARS = 60;

export interface TurnPrompts {
  /** The ids of the pieces that the turn's calls were sent, end to end. */
  ids: string;
  /** The pieces that neither the journal, an earlier turn nor the tenant's fixed parts hold. */
  texts: Record<string, string>;
  /** By the key of a model step. Each number is a place in `ids`. */
  calls: Record<string, StoredPrompt>;
}

export interface StoredPrompt {
  system: number;
  /** Joined, they are the items of a JSON array, each followed by a comma. */
  messages: number[];
  tools?: number[];
  schema?: number;
}

export function pieceId(text: string): string {
  return createHash('sha256').update(text).digest('base64url').slice(0, ID_CHARS);
}

export function idsIn({ ids }: TurnPrompts): string[] {
  return Array.from({ length: ids.length / ID_CHARS }, (_, place) =>
    ids.slice(place * ID_CHARS, (place + 1) * ID_CHARS),
  );
}

/** The passages and results that a step holds, as they appear within a prompt's JSON. */
export function journaledTexts(step: StepRecord): string[] {
  const result = step.call && step.value?.status === 'done' ? step.value.result : undefined;
  const isSearch = !step.call && step.kind === 'read' && step.label === 'Knowledge';
  const texts = isSearch ? (step.value ?? []).map(({ text }) => text) : [];
  if (result !== undefined) texts.push(typeof result === 'string' ? result : JSON.stringify(result));
  return texts.filter(({ length }) => length >= MIN_PIECE_CHARS).map((text) => JSON.stringify(text).slice(1, -1));
}

/** Cuts a message's JSON where its parts are likely to be kept already. Joined, the pieces are `json` again. */
export function cutUp(json: string, journaled: ReadonlySet<string>): string[] {
  let pieces = [json];
  for (const text of journaled) {
    if (!json.includes(text)) continue;
    pieces = pieces.flatMap((piece) =>
      journaled.has(piece) ? piece : piece.split(text).flatMap((part, index) => (index > 0 ? [text, part] : part)),
    );
  }
  // The notes differ in every turn, while most of their lines do not.
  const isNotes = json.startsWith('{"role":"user","text":"<notes>');
  return pieces.flatMap((piece) => (isNotes && !journaled.has(piece) ? inLines(piece) : piece)).filter(Boolean);
}

function inLines(json: string): string[] {
  const pieces: string[] = [];
  let open = '';
  for (const line of json.split(/(?<=\\n)/)) {
    open += line;
    if (line.length < MIN_PIECE_CHARS) continue;
    pieces.push(open);
    open = '';
  }
  return [...pieces, open];
}
