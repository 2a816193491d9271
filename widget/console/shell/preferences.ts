type Preference = 'name' | 'tenant' | 'theme' | 'way' | 'view' | 'reach' | 'sound' | 'notify' | 'shortcuts';

/** Where a browser forbids storage, these last as long as the page. */
export function preference(name: Preference): string {
  try {
    return localStorage.getItem(`foyer-console:${name}`) ?? '';
  } catch {
    return document.documentElement.dataset[name] ?? '';
  }
}

export function remember(name: Preference, value: string): void {
  try {
    localStorage.setItem(`foyer-console:${name}`, value);
  } catch {
    document.documentElement.dataset[name] = value;
  }
}
