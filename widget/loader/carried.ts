/** A chat on another origin may have opened this page, and left it a pass. See `widget/page/pass.ts`. */
export function carried(): boolean {
  // A sandboxed frame has no origin, and throws if it is asked for its cookies.
  return window.origin !== 'null' && /foyer-pass/.test(location + document.cookie);
}
