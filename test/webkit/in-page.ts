// These functions are sent to the page as text, so each stands alone.

/** Runs before a page's scripts, and keeps what WebDriver does not report until the driver next calls. */
export function observe() {
  document.currentScript.remove();
  const { sessionStorage: storage, JSON: json } = window;
  const [get, set] = [storage.getItem, storage.setItem].map((method) => method.bind(storage, 'unreported'));
  const events = [];
  window[Symbol.for('events')] = events;
  const resume = () => {
    events.push(...json.parse(get() ?? '[]'));
    storage.removeItem('unreported');
  };
  resume();
  addEventListener('pageshow', resume);
  addEventListener('pagehide', () => events.length > 0 && set(json.stringify(events.splice(0))));

  const log = (type, text) => events.push(['console', { type, text }]);
  const { error } = console;
  console.error = (...words) => {
    log('error', words.join(' '));
    error(...words);
  };
  addEventListener('securitypolicyviolation', (event) => {
    // WebKit blames the page for the icon that it asks for by itself.
    if (event.blockedURI === `${origin}/favicon.ico`) event.stopImmediatePropagation();
    else log('error', `Content Security Policy: ${event.violatedDirective} refused ${event.blockedURI}`);
  });
  // Chromium does not count this notice as an exception either.
  const isNotice = (message) => message.startsWith('ResizeObserver loop');
  addEventListener('error', ({ message }) => isNotice(message) || events.push(['pageerror', { message }]));
  addEventListener('unhandledrejection', ({ reason }) => events.push(['pageerror', { message: String(reason) }]));

  // A download would open a dialog of GTK's, out of the driver's reach.
  const blobs = new Map();
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    const url = createObjectURL(blob);
    blobs.set(url, blob);
    return url;
  };
  const { click } = HTMLAnchorElement.prototype;
  HTMLAnchorElement.prototype.click = function () {
    if (!this.download) return click.call(this);
    const report = (url) => events.push(['download', { name: this.download, url }]);
    const blob = blobs.get(this.href);
    if (blob) void blob.bytes().then((bytes) => report(`data:;base64,${bytes.toBase64()}`));
    else report(this.href);
  };
}

/** What scripts can learn of the device. Style sheets still see a mouse. */
export function pretend({ locale = 'en-US', hasTouch }) {
  Object.defineProperties(navigator, { language: { value: locale }, languages: { value: [locale] } });
  if (!hasTouch) return;
  const { matchMedia } = window;
  window.matchMedia = (query) =>
    matchMedia({ '(pointer: coarse)': 'all', '(hover: hover)': 'not all' }[query] ?? query);
}

export function isVisible(element) {
  if (!element) return false;
  if (getComputedStyle(element).display === 'contents') return [...element.children].some(isVisible);
  const { width, height } = element.getBoundingClientRect();
  return width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true });
}

/** A point of the element, once it is enabled, stands still and has nothing over it. */
export async function aim(element, onAimed) {
  const target = element.closest('button, a') ?? element;
  const isHit = (point) => {
    let hit = point.every(Number.isFinite) && element.getRootNode().elementFromPoint?.(...point);
    while (hit && hit !== target) hit = hit.assignedSlot ?? hit.parentElement;
    return !!hit;
  };
  const find = () => {
    const { left, right, top, bottom } = [...element.getClientRects()].find(({ width }) => width > 0) ?? {};
    const within = (from, to, size, share) => Math.floor(Math.max(from, 0) * (1 - share) + Math.min(to, size) * share);
    // GTK's unseen scroll bar lies over the middle of a wide table's last row.
    return [0.5, 0.2]
      .map((share) => [within(left, right, innerWidth, 0.5), within(top, bottom, innerHeight, share)])
      .find(isHit);
  };
  if (target.matches(':disabled, [aria-disabled=true]')) return;
  element.scrollIntoViewIfNeeded();
  if (!find()) element.scrollIntoView({ block: 'center', behavior: 'instant' });
  const point = find();
  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  if (!point || String(point) !== String(find())) return;
  onAimed?.(target);
  return point;
}

/** The page may move between the aim and the press. Until `disarm`, a press that begins or ends elsewhere does nothing. */
export function arm(target) {
  const armed = new AbortController();
  let missed;
  const guard = (event) => {
    const isOff = !event.composedPath().includes(target);
    if (event.type === 'pointerdown') missed ||= isOff;
    // The press itself may have put its element away.
    if (event.type === 'pointerup') missed ||= isOff && target.checkVisibility();
    if (!missed) return event.type === 'pointerup' && armed.abort();
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'dblclick'])
    addEventListener(type, guard, { capture: true, signal: armed.signal });
  window[Symbol.for('disarm')] = () => {
    armed.abort();
    return missed;
  };
}

/** Whether the press missed. */
export const disarm = () => window[Symbol.for('disarm')]?.();

/** Replaces a field's text as a paste does. A date has no text to replace. */
export function fill(field, text) {
  if (field.disabled || field.readOnly) return;
  field.focus();
  if (/date|time|color|range/.test(field.type)) {
    field.value = text;
    for (const type of ['input', 'change']) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    return true;
  }
  field.select();
  document.execCommand(text ? 'insertText' : 'delete', false, text);
  return true;
}

/** A list of options and a file chooser are windows of GTK's, so their results are set directly. */
export function choose(control, { option, files }) {
  if (control.disabled) return;
  if (files) {
    const transfer = new DataTransfer();
    for (const { name, type, base64 } of files)
      transfer.items.add(new File([Uint8Array.fromBase64(base64)], name, { type }));
    control.files = transfer.files;
  } else {
    const found = [...control.options].find(
      ({ value, label, index }) => value === option || label === (option.label ?? option) || index === option.index,
    );
    if (!found) return;
    found.selected = true;
  }
  for (const type of ['input', 'change']) control.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  return true;
}
