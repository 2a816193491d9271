// Attaching and showing files. A tenant that allows attachments fetches this as its chat connects, so that it is there offline.
import { Attachment } from './attachment.js';
import { Uploads } from './uploads.js';

customElements.define('foyer-attachment', Attachment);
customElements.define('foyer-uploads', Uploads);
