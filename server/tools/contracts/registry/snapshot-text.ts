import { pacer } from '../../../platform/offload/pace.js';
import { toolsFrom } from '../../remote/tool-texts.js';
import type { Discovery } from '../adapter.js';

// A snapshot is one JSON document. With a line for each tool, a large one can be written and read a piece at a time.

const END = '\n]}}';

export async function snapshotBytes({ contract, findings }: Discovery, tenant: string): Promise<Buffer> {
  const { tools, ...rest } = contract;
  const pace = pacer(tenant);
  const pieces = [Buffer.from(JSON.stringify({ findings, contract: { ...rest, tools: [] } }).slice(0, -']}}'.length))];
  for (const [index, tool] of tools.entries()) {
    await pace();
    pieces.push(Buffer.from(`\n${index > 0 ? ',' : ''}${JSON.stringify(tool)}`));
  }
  return Buffer.concat([...pieces, Buffer.from(END)]);
}

export async function parseSnapshot(text: string, tenant: string): Promise<Discovery> {
  if (!text.endsWith(END)) return JSON.parse(text);
  const [start, ...lines] = text.slice(0, -END.length).split('\n');
  const discovery: Discovery = JSON.parse(start + END);
  const texts = lines.map((line, index) => (index > 0 ? line.slice(1) : line));
  discovery.contract.tools = await toolsFrom(texts, tenant);
  return discovery;
}
