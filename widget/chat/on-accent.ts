const WEIGHTS = [0.2126, 0.7152, 0.0722];

const known = new Map<string, string>();

/** Chooses black or white for text on the accent. It is for a browser whose CSS cannot do the theme's sum. */
export function chooseOnAccent(root: HTMLElement): void {
  const accent = getComputedStyle(root).getPropertyValue('--accent');
  const colour = known.get(accent) ?? (luminanceOf(accent) > 0.179 ? '#000' : '#fff');
  known.set(accent, colour);
  root.style.setProperty('--on-accent', colour);
}

/** A canvas reads any CSS colour. */
function luminanceOf(colour: string): number {
  const canvas = document.createElement('canvas').getContext('2d');
  if (!canvas) return 0;
  canvas.fillStyle = colour;
  canvas.fillRect(0, 0, 1, 1);
  const { data } = canvas.getImageData(0, 0, 1, 1);
  return WEIGHTS.reduce((sum, weight, at) => {
    const level = (data[at] ?? 0) / 255;
    return sum + weight * (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
  }, 0);
}
