import { Stored } from './storage.js';

/**
 * `aside`: the assistant has opened a page, which a phone's panel must not cover.
 * `onEntry`: the tab is on the panel's entry in the history.
 */
const CLOSED = { open: false, expanded: false, aside: false, onEntry: false };

/** How the floating panel stands in a tab. */
export type Stance = Stored<typeof CLOSED>;

export const stanceIn = (key: string): Stance => new Stored('sessionStorage', key, CLOSED);
