import type { TenantConfig } from '../../shared/config/config.js';
import type { Appearance } from '../../shared/session.js';

/** The part of a tenant's config that any browser may see. */
export function appearanceOf({ widget, supervisor }: TenantConfig): Appearance {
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
  };
}
