export const VIEWS = [
  ['agents', 'Agents'],
  ['models', 'Model'],
  ['rules', 'Rules'],
  ['guardrails', 'Guardrails'],
  ['limits', 'Limits'],
  ['pages', 'On the page'],
  ['general', 'General'],
  ['yaml', 'YAML'],
] as const;

export type ViewName = (typeof VIEWS)[number][0];

const HOMES: [start: RegExp, view: ViewName][] = [
  [/^agents\./, 'agents'],
  [/^(providers|defaults)\.|^supervisor\.routing_model/, 'models'],
  [/^rules\./, 'rules'],
  [/^guardrails\./, 'guardrails'],
  [/^limits\./, 'limits'],
  [/^(page_tools|widget)\./, 'pages'],
  [/./, 'general'],
];

/** The query of the form that has a problem's field. */
export function placeOf(path: string): { title: string; query: Record<string, string | undefined> } | undefined {
  const [view, title] = VIEWS.find(([name]) => name === HOMES.find(([start]) => start.test(path))?.[1]) ?? [];
  const [, entry] = path.split('.');
  if (!title) return undefined;
  return {
    title,
    query: { view, agent: view === 'agents' ? entry : undefined, rule: view === 'rules' ? entry : undefined },
  };
}

/** Moves to the field that shows this problem, or else to any that shows one. Returns whether there was one. */
export function showField(within: Element, path: string): boolean {
  const messages = [...within.querySelectorAll('.problem')];
  const isOwn = (message: Element): boolean =>
    `${path}.`.startsWith(
      `${(message.parentElement?.querySelector('[name]') ?? message.parentElement)?.getAttribute('name')}.`,
    );
  const message = messages.find(isOwn) ?? messages[0];
  message?.closest('details')?.setAttribute('open', '');
  message?.parentElement?.querySelector<HTMLElement>('input, select, textarea')?.focus({ preventScroll: true });
  message?.scrollIntoView({ block: 'center' });
  return message !== undefined;
}
