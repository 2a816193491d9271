import type { TenantConfig } from '../../../shared/config/config.js';
import { isLocal } from '../../tools/local/local-tools.js';
import { covers, rulesFor, type Source, type SourcedTool, sourceName, toolsIn } from './coverage.js';
import { listedTools, withoutOwnAgent } from './listed-tools.js';

/** The tools that a customer can reach, that change something, and that no rule is enforced on. */
export function unguardedTools(config: TenantConfig, sources: Source[]): string[] {
  const listed = listedTools(config);
  const onlyListed = withoutOwnAgent(config);
  const isReached = (found: SourcedTool): boolean => {
    const { source, tool } = found;
    if (isLocal(source)) return listed.includes(tool.name);
    if (source.configured || !onlyListed.includes(sourceName(source))) return true;
    return listed.some((reference) => reference !== tool.name && covers(reference, found));
  };
  const isGuarded = (found: SourcedTool): boolean =>
    rulesFor(config.rules, found).some(({ mode }) => mode === 'enforce');
  const names = toolsIn(sources)
    .filter((found) => found.tool.risk !== 'read' && isReached(found) && !isGuarded(found))
    .map(({ tool, source }) => (isLocal(source) ? tool.name : `${sourceName(source)}.${tool.name}`));
  return [...new Set(names)];
}
