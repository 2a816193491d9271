import { preference, remember } from './preferences.js';

export function applyTheme(): void {
  document.documentElement.dataset.theme = preference('theme');
}

/** Choosing the system's own scheme goes back to following the system. */
export function toggleTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const next = (preference('theme') || system) === 'dark' ? 'light' : 'dark';
  remember('theme', next === system ? '' : next);
  applyTheme();
}
