import type { TenantConfig } from '../../shared/config/config.js';
import type { Appearance } from '../../shared/session.js';
import { pagePattern } from './page-pattern.js';

/** The part of a tenant's config that any browser may see. */
export function appearanceOf({ widget, supervisor, handoff, rules }: TenantConfig): Appearance {
  return {
    name: widget.name ?? supervisor.assistant_name,
    avatar: widget.avatar,
    greeting: widget.greeting,
    starters: widget.starters,
    accent: widget.accent,
    side: widget.side,
    colorScheme: widget.color_scheme,
    locale: widget.locale,
    strings: widget.strings,
    imageHosts: widget.image_hosts,
    pages: widget.pages?.map(({ url, greeting, starters, prompt, prompt_after_seconds }) => ({
      match: pagePattern(url),
      greeting: greeting ?? prompt,
      starters,
      prompt,
      promptAfterSeconds: prompt_after_seconds,
    })),
    prompts: widget.pages?.some(({ prompt }) => prompt) || undefined,
    staffed: handoff.enabled || rules.some(({ otherwise }) => otherwise === 'approve') || undefined,
  };
}
