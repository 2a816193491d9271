/** One value of a result. The widget formats `money`, `number`, `date` and `boolean` for its locale. */
export interface Cell {
  value: string | number | boolean | null;
  format?: 'text' | 'number' | 'money' | 'date' | 'badge' | 'link';
  /** ISO 4217, for `money`. */
  currency?: string;
}

export interface LabelledCell extends Cell {
  label: string;
}

export interface ResultItem {
  title?: string;
  subtitle?: string;
  image?: string;
  url?: string;
  fields: LabelledCell[];
}

/** A tool's result, cut down to what its output hints name. `more` counts the entries left out. */
export type ResultView =
  | ({ kind: 'record' } & ResultItem)
  | { kind: 'list'; title?: string; items: ResultItem[]; more?: number }
  | { kind: 'table'; title?: string; columns: string[]; rows: Cell[][]; more?: number }
  | { kind: 'link'; title?: string; subtitle?: string; url: string }
  | { kind: 'image'; title?: string; url: string };
