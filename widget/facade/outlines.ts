/** The icons of the first screen, as strokes on a 24-unit grid. */
export const firstOutlines = {
  spark: 'M11 4c.7 5 3 7.3 8 8-5 .7-7.3 3-8 8-.7-5-3-7.3-8-8 5-.7 7.3-3 8-8M19 3v4m-2-2h4',
  close: 'M6 6l12 12M18 6 6 18',
  up: 'M12 19V5m-6 6 6-6 6 6',
};
