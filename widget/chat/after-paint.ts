/** Resolves in a task of its own, once the next frame has been painted. */
export const afterPaint = (): Promise<void> => new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
