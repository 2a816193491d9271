/** A chat on another origin may have opened this page, and left it a pass. See `widget/page/pass.ts`. */
export function carried(): boolean {
  return /foyer-pass/.test(location.hash);
}
