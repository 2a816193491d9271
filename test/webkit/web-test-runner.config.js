import { tsImport } from 'tsx/esm/api';
import base from '../../web-test-runner.config.js';

const { startSession } = await tsImport('./session.ts', import.meta.url);

/** Runs one file at a time in the browser's one window. */
function webKitLauncher() {
  let browser;
  let active;
  return {
    name: 'WebKit',
    type: 'webkit',
    async initialize() {
      browser = await startSession({ reducedMotion: 'reduce' });
      await browser.driver.manage().window().setRect({ width: 1280, height: 860 });
    },
    async startSession(id, url) {
      active = id;
      await browser.driver.get(url);
    },
    isActive: (id) => id === active,
    getBrowserUrl: () => browser.driver.getCurrentUrl(),
    async stopSession() {
      await browser.driver.get('about:blank');
      active = undefined;
      return {};
    },
    startDebugSession: () => Promise.reject(new Error('Nobody can see this browser. Use --manual.')),
    stop: () => browser?.close(),
  };
}

export default { ...base, browsers: [webKitLauncher()] };
