import { html } from 'lit';
import { preference, remember } from '../shell/preferences.js';
import { ask } from '../ui/dialog.js';
import { tickField } from '../ui/fields.js';
import { button } from '../ui/pieces.js';
import { toast } from '../ui/toast.js';
import type { News } from './news.js';

const CHIME_HERTZ = [659, 880];
const NOTE_SECONDS = 0.14;
/** What arrives together, as after a lost connection, rings once. */
const QUIET_MS = 1500;

let audio: AudioContext | undefined;
let chimedAt = 0;

function chime(): void {
  audio ??= new AudioContext();
  void audio.resume();
  for (const [index, frequency] of CHIME_HERTZ.entries()) {
    const start = audio.currentTime + index * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setTargetAtTime(0.2, start, 0.005).setTargetAtTime(0, start + 0.03, NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 1);
  }
}

/** Of the tabs that hear the same news, the first to take the lock rings. Plain HTTP has no locks, so there each does. */
function chimeInOneTab(): void {
  // A browser lets a page make a sound only once it has been clicked or typed in.
  if (!navigator.userActivation.hasBeenActive || Date.now() - chimedAt < QUIET_MS) return;
  chimedAt = Date.now();
  if (!navigator.locks) chime();
  void navigator.locks?.request('foyer-console:chime', { ifAvailable: true }, async (lock) => {
    if (!lock) return;
    chime();
    await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
  });
}

function mayNotify(): boolean {
  return preference('notify') === 'on' && window.Notification?.permission === 'granted';
}

function notify({ title, body, address }: News): void {
  // The tag lets several tabs raise one notification.
  const notification = new Notification(title, { body, tag: address + title + body });
  notification.addEventListener('click', () => {
    focus();
    location.assign(address);
    notification.close();
  });
}

/** `isOpen`: the conversation is the one on this page. */
export function alertTo(news: News, isOpen: boolean): void {
  if (isOpen && document.hasFocus()) return;
  toast(news.title);
  if (preference('sound') !== 'off') chimeInOneTab();
  try {
    if (mayNotify() && !document.hasFocus()) notify(news);
  } catch {
    // Chrome on Android grants the permission, and then takes notifications only from a service worker.
  }
}

async function allowNotifications(): Promise<void> {
  if ((await window.Notification?.requestPermission()) === 'granted') return;
  const message = isSecureContext
    ? 'This browser does not allow them. Allow notifications in its settings for this site.'
    : 'A browser allows them only over HTTPS.';
  throw Object.assign(new Error(message), { problems: [{ path: 'notify', message }] });
}

export function askAboutAlerts(): Promise<boolean> {
  return ask({
    title: 'Alerts',
    about:
      'For a customer who waits or writes to you, an approval, and a message that was left. These settings are for this browser.',
    fields: (problems) => [
      html`<div class="row"><div class="grow">${tickField({ name: 'sound', label: 'Play a sound', checked: preference('sound') !== 'off' })}</div>
        ${button('Hear it', chime, { look: 'small' })}</div>`,
      tickField({
        name: 'notify',
        label: 'Show a notification',
        hint: 'When the console is open in the background.',
        checked: mayNotify(),
        problems,
      }),
    ],
    confirm: 'Save',
    submit: async ({ sound = 'off', notify = 'off' }) => {
      if (notify === 'on') await allowNotifications();
      remember('sound', sound);
      remember('notify', notify);
    },
  });
}
