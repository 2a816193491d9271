import { cardStyles } from './cards.js';
import { controlStyles } from './controls.js';
import { messageStyles } from './messages.js';
import { panelStyles } from './panel.js';
import { preferenceStyles, themeStyles } from './theme.js';

/** Lengths are in pixels throughout, because `rem` belongs to the page. */
export const styles = [themeStyles, controlStyles, panelStyles, messageStyles, cardStyles, preferenceStyles];
