import { type Element, isTag } from 'domhandler';
import { unreadable } from '../reading.js';
import { integer } from './lists.js';

/** A browser's own limit. */
const MAX_COLUMN_SPAN = 1000;
const MAX_SLOTS = 5_000_000;

export interface GridRow {
  inHead: boolean;
  /** By column. A cell stands in every slot that it spans. */
  slots: (Element | undefined)[];
}

type Shows = (element: Element) => boolean;

export function isTable({ name, attribs }: Element): boolean {
  return name === 'table' || attribs.role === 'table' || attribs.role === 'grid';
}

export function isHeaderCell({ name, attribs }: Element): boolean {
  return name === 'th' || attribs.role === 'columnheader';
}

/** A table's rows as a browser lays them out: the head first, the foot last, and no span past its own group. */
export function gridOf(table: Element, shows: Shows): GridRow[] {
  const parts = table.children.filter(isTag).filter(shows);
  const place = ({ name }: Element): number => Number(name === 'tfoot') - Number(name === 'thead');
  const groups = table.name === 'table' ? parts.sort((one, other) => place(one) - place(other)) : [table];
  let size = 0;
  return groups.flatMap((group) => {
    const rows = inside(group, shows, ({ name, attribs }) => name === 'tr' || attribs.role === 'row');
    const grid = rows.map((): GridRow => ({ inHead: group.name === 'thead', slots: [] }));
    rows.forEach((row, top) => {
      let left = 0;
      for (const cell of inside(row, shows, isCell)) {
        while (grid[top]?.slots[left]) left += 1;
        const width = Math.min(Math.max(span(cell, 'colspan'), 1), MAX_COLUMN_SPAN);
        for (const { slots } of grid.slice(top, top + (span(cell, 'rowspan') || grid.length))) {
          for (let column = left; column < left + width; column++) slots[column] ??= cell;
          size += width;
          if (size > MAX_SLOTS) throw unreadable('A table in it has over five million cells.');
        }
        left += width;
      }
    });
    return grid;
  });
}

function span({ attribs }: Element, name: 'colspan' | 'rowspan'): number {
  const number = integer(attribs[name] ?? attribs[`aria-${name}`]) ?? 1;
  return number < 0 ? 1 : number;
}

function isCell({ name, attribs }: Element): boolean {
  return name === 'td' || name === 'th' || /^((grid)?cell|(column|row)header)$/.test(attribs.role ?? '');
}

/** The nearest descendants that are `wanted`, outside any inner table. */
function inside(parent: Element, shows: Shows, wanted: Shows): Element[] {
  return parent.children
    .filter(isTag)
    .filter((child) => shows(child) && !isTable(child))
    .flatMap((child) => (wanted(child) ? [child] : inside(child, shows, wanted)));
}
