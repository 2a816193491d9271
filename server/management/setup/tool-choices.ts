import type { ToolChoice } from '../../../shared/admin/setup.js';
import { isRecord, type JsonSchema } from '../../../shared/json.js';
import { type Source, sourceName, toolsIn } from '../../tenants/rules/coverage.js';
import { HAND_OFF_TOOL, isLocal } from '../../tools/local/local-tools.js';

export function toolChoices(sources: Source[]): ToolChoice[] {
  return toolsIn(sources)
    .filter(({ tool }) => tool.name !== HAND_OFF_TOOL)
    .map(({ tool, source }) => ({
      name: isLocal(source) ? tool.name : `${sourceName(source)}.${tool.name}`,
      title: tool.title,
      description: tool.description,
      risk: tool.risk,
      arguments: namesIn(tool.input_schema),
      fields: namesIn(tool.output_schema),
      ...(source.configured && { ofAgent: source.configured.agent }),
    }));
}

function namesIn(schema: JsonSchema | undefined): string[] {
  return isRecord(schema?.properties) ? Object.keys(schema.properties) : [];
}
