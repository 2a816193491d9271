// What a conversation can go on without, fetched on first use. Cards and results never belong here: a page that was
// opened before the server's upgrade can no longer fetch this file.
import { Agents } from './agents.js';
import { Conversations } from './conversations.js';

export { downloadTranscript } from './download.js';
export { chooseOnAccent } from './on-accent.js';

customElements.define('foyer-agents', Agents);
customElements.define('foyer-conversations', Conversations);
