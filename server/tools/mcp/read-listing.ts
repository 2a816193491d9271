import { FoyerError } from '../../../shared/errors.js';
import { offload } from '../../platform/offload/offload.js';
import type { Lane } from '../../platform/offload/process-pool.js';
import { abridge } from '../contracts/abridge.js';
import { checkExtent } from '../remote/extent.js';
import { toolsFrom, toolTexts } from '../remote/tool-texts.js';
import { unpackTools } from './packed-tools.js';
import { readTools } from './tools.js';

const MAX_TOOLS = 10_000;
/** Each tool's schema is compiled, at a few milliseconds apiece. */
const FEW = { tools: 16, chars: 12_000 };

type Options = Parameters<typeof readTools>[1];
type Read = ReturnType<typeof readTools>;

/** `readTools`, in another process unless the list is short. */
export async function readListing(listed: unknown[], options: Options, lane: Lane): Promise<Read> {
  const isShort = JSON.stringify(abridge(listed)).length <= FEW.chars;
  const entries = isShort ? unpackTools(listed) : undefined;
  if (entries && entries.length <= FEW.tools) return readTools(entries, options);
  const { tools, findings } = await offload({ module: import.meta.url, run: readLong }, { listed, options }, lane);
  return { tools: await toolsFrom(tools, lane.tenant), findings };
}

export function readLong({ listed, options }: { listed: unknown[]; options: Options }): {
  tools: string[];
  findings: Read['findings'];
} {
  const entries = unpackTools(listed);
  if (entries.length > MAX_TOOLS) throw new FoyerError('too_large', 'The server lists more than 10,000 tools.');
  checkExtent(entries, 'The list of tools');
  const { tools, findings } = readTools(entries, options);
  return { tools: toolTexts(tools, findings), findings };
}
