import { FoyerError } from '../../../shared/errors.js';
import { type Lane, offload } from '../../offload/offload.js';
import { pace } from '../../offload/pace.js';
import { checkExtent } from '../remote/extent.js';
import { unpackTools } from './packed-tools.js';
import { readTools } from './tools.js';

const MAX_TOOLS = 10_000;
const MAX_TOOL_CHARS = 256 * 1024;
/** Each tool's schema is compiled, at a few milliseconds apiece. */
const FEW = { tools: 16, chars: 12_000 };

type Options = Parameters<typeof readTools>[1];
type Read = ReturnType<typeof readTools>;

/** `readTools`, in another process unless the list is short. */
export async function readListing(listed: unknown[], options: Options, lane: Lane): Promise<Read> {
  const isShort =
    listed.length <= FEW.tools &&
    listed.every((entry) => typeof entry !== 'string') &&
    JSON.stringify(listed).length <= FEW.chars;
  if (isShort) return readTools(listed, options);
  const { tools: texts, findings } = await offload(
    { module: import.meta.url, run: readLong },
    { listed, options },
    lane,
  );
  const tools: Read['tools'] = [];
  for (const text of texts) {
    await pace();
    tools.push(JSON.parse(text));
  }
  return { tools, findings };
}

/** Each tool comes back as JSON text, to be taken in one at a time. */
export function readLong({ listed, options }: { listed: unknown[]; options: Options }): {
  tools: string[];
  findings: Read['findings'];
} {
  const entries = unpackTools(listed);
  if (entries.length > MAX_TOOLS) throw new FoyerError('too_large', 'The server lists more than 10,000 tools.');
  checkExtent(entries, 'The list of tools');
  const { tools, findings } = readTools(entries, options);
  const texts = tools.flatMap((tool) => {
    const text = JSON.stringify(tool);
    if (text.length <= MAX_TOOL_CHARS) return [text];
    const message = `Tool ${JSON.stringify(tool.name)} is left out: it is larger than 256 KB`;
    findings.push({ severity: 'error', code: 'unusable_tool', message, tool: tool.name });
    return [];
  });
  return { tools: texts, findings };
}
