import type { ToolChoice } from 'foyer-chat/admin';
import { html, nothing, type TemplateResult } from 'lit';
import { OPEN_PAGE } from '../../../../shared/page-tools.js';
import { humanise } from '../../../../shared/words.js';
import { href } from '../../shell/route.js';
import { badge } from '../../ui/pieces.js';
import { ticksControl } from './controls.js';
import type { ConfigDraft } from './draft.js';
import { listIn, namesIn, type Path, textIn } from './paths.js';

/** The server's tools, and the page tools of the draft. */
export function toolsOf(draft: ConfigDraft): ToolChoice[] {
  const saved = namesIn(draft.saved.stored.config.page_tools);
  const onPage = [...new Set([...namesIn(draft.at(['page_tools'])), OPEN_PAGE])].map((name): ToolChoice => {
    const at = (key: string): unknown => draft.at(['page_tools', name, key]);
    return {
      name,
      title: textIn(at('title')) || humanise(name),
      description: textIn(at('description')) || (name === OPEN_PAGE ? 'Takes the customer to a page of your site' : ''),
      risk: at('risk') === 'read' ? 'read' : 'write',
      arguments: namesIn(at('parameters') ?? draft.at(['page_tools', name, 'input_schema', 'properties'])),
      fields: [],
    };
  });
  return [
    ...new Map(
      [...draft.tools.filter(({ name }) => !saved.includes(name)), ...onPage].map((tool) => [tool.name, tool]),
    ).values(),
  ];
}

/** The tools that these entries of a `tools` list stand for. */
export function toolsNamed(draft: ConfigDraft, listed: string[]): ToolChoice[] {
  const covers = (entry: string, name: string): boolean =>
    entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : `.${name}`.endsWith(`.${entry}`);
  return toolsOf(draft).filter(({ name }) => listed.some((entry) => covers(entry, name)));
}

export function toolPicker(
  draft: ConfigDraft,
  path: Path,
  { legend, tools, choose }: { legend: string; tools: ToolChoice[]; choose(names: string[]): void },
): TemplateResult {
  const choices = tools.map(({ name, title, description, risk }) => ({
    value: name,
    label: html`<bdi>${title}</bdi> ${name.includes('.') ? badge('plain', name.split('.')[0]) : nothing}
      ${risk === 'read' ? nothing : badge('warn', 'Changes things')}`,
    hint: html`<span class="clip"><bdi>${description}</bdi></span>`,
  }));
  const hint = html`To look up an order or change it, the assistant needs your site’s API.
    <a href=${href([draft.id, 'review'])}>Connect it in Review</a>.`;
  return ticksControl(draft, path, {
    legend,
    choices,
    chosen: listIn(draft.at(path)).map(textIn),
    choose,
    hint: draft.tools.length > 0 ? undefined : hint,
  });
}
