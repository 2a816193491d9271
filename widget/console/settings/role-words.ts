import type { Role } from 'foyer-chat/admin';

export const ROLE_WORDS: Record<Role, { label: string; about: string }> = {
  owner: { label: 'Owner', about: 'Does everything, and manages the team, keys, secrets and webhooks.' },
  builder: { label: 'Builder', about: 'Changes the config and knowledge, reviews contracts and runs tests.' },
  support: { label: 'Support', about: 'Answers the inbox, decides approvals and handles privacy requests.' },
  viewer: { label: 'Viewer', about: 'Reads conversations and figures, and changes nothing.' },
};
