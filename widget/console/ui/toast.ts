const SHOWN_MS = 3500;

/** An earlier "Saved" must not stand beside a failure. */
export function clearToast(): void {
  document.querySelector('.toasts')?.replaceChildren();
}

/** Says that something worked. The region is the app's, and is there before it speaks. */
export function toast(text: string): void {
  const element = Object.assign(document.createElement('p'), { className: 'toast', textContent: text });
  document.querySelector('.toasts')?.replaceChildren(element);
  setTimeout(() => element.remove(), SHOWN_MS);
}
