import { Kept } from '../ui/drafts.js';
import { Edits, type ToolChoice } from './choices.js';

type PlainEdits = Pick<Edits, 'install' | 'typed'> & { tools: [string, Partial<ToolChoice>][] };

/** By version of a contract. Credentials stay in memory. */
const kept = new Kept<PlainEdits>('review', (edits) => ({ ...edits, typed: { note: edits.typed.note ?? '' } }));

export function keptEdits(id: string): Edits {
  const { install, typed = {}, tools = [] } = kept.get(id) ?? {};
  return Object.assign(new Edits(), { install, typed: { ...typed }, tools: new Map(tools) });
}

export function keepEdits(id: string, { install, typed, tools }: Edits): void {
  if (install || tools.size > 0 || Object.values(typed).some(Boolean))
    kept.set(id, { install, typed, tools: [...tools] });
  else kept.delete(id);
}
