const WIDTH = 720;
const LABEL = 200;
const ROW = 26;

/** Groups of horizontal bars as an SVG document, Foyer's in colour. */
export function chart(groups: [title: string, values: Record<string, number>][]): string {
  let y = 4;
  const shapes = groups.flatMap(([title, values]) => {
    const scale = (WIDTH - LABEL - 80) / Math.max(...Object.values(values));
    y += 34;
    const heading = `<text x="16" y="${y - 6}" font-weight="600">${title}</text>`;
    const bars = Object.entries(values).map(([name, value]) => {
      y += ROW;
      const width = Math.round(value * scale);
      const bar = `<rect x="${LABEL}" y="${y - 20}" width="${width}" height="18" rx="3" fill="${name.startsWith('Foyer') ? '#4f46e5' : '#b4b9c4'}"/>`;
      return `<text x="16" y="${y - 6}">${name}</text>${bar}<text x="${LABEL + width + 8}" y="${y - 6}">${value.toFixed(value < 100 ? 1 : 0)}</text>`;
    });
    return [heading, ...bars];
  });
  const frame = `xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y + 14}" font-family="system-ui, sans-serif" font-size="13" fill="#1b1d24"`;
  return `<svg ${frame}>\n<title>Foyer beside its peers</title>\n<rect width="100%" height="100%" rx="8" fill="#fff"/>\n${shapes.join('\n')}\n</svg>\n`;
}
