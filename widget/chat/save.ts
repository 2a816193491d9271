export function save(href: string, download: string, target = ''): void {
  Object.assign(document.createElement('a'), { href, download, target, rel: 'noreferrer' }).click();
}
