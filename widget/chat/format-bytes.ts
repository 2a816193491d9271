export function formatBytes(bytes: number, locale: string): string {
  const [size, unit] = bytes < 2 ** 20 ? [Math.ceil(bytes / 1024), 'kilobyte'] : [bytes / 2 ** 20, 'megabyte'];
  return size.toLocaleString(locale, { style: 'unit', unit, maximumFractionDigits: 1 });
}
