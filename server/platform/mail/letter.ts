import { escapeHtml } from '../text/html.js';

export interface MailLink {
  label: string;
  url: string;
}

/** Someone's own words, set apart from Foyer's. */
export interface Quotation {
  by?: string;
  text: string;
}

/** What a mail says. Every string is plain text, and may be a user's. */
export interface Letter {
  subject: string;
  paragraphs: (string | Quotation)[];
  button?: MailLink;
  /** Small print. */
  footer?: string;
  /** Ends mail of this sort. It must accept a POST, which mail programs send from their own Unsubscribe button. */
  stop?: MailLink;
  /** Shown above the text and as the sender's name, such as the assistant's. */
  senderName?: string;
  /** Default: `en`, left to right. */
  language?: { tag: string; isRightToLeft: boolean };
}

export function letterAsText({ paragraphs, button, footer, stop }: Letter): string {
  const body = paragraphs.map((paragraph) => {
    if (typeof paragraph === 'string') return paragraph;
    const quoted = linesOf(paragraph.text).map((line) => `> ${line}`);
    return [...(paragraph.by ? [`${paragraph.by}:`] : []), ...quoted].join('\n');
  });
  const [action, ending] = [button, stop].map((link) => link && `${link.label}:\n${link.url}`);
  return `${[...body, action, footer, ending].filter(Boolean).join('\n\n')}\n`;
}

const FONT = "font:16px/1.5 -apple-system,'Segoe UI',Roboto,Helvetica,Arial,sans-serif;color:#1c2024";
const MUTED = 'font-size:13px;color:#60646c';
const BUTTON =
  'display:inline-block;padding:10px 20px;border-radius:8px;background:#1c2024;color:#fff;font-weight:600;text-decoration:none';

/** Styles are inline, since many mail programs drop a style sheet. */
export function letterAsHtml({ subject, paragraphs, button, footer, stop, senderName, language }: Letter): string {
  const direction = language?.isRightToLeft ? 'rtl' : 'ltr';
  const body = [
    senderName && `<p style="margin:0 0 4px;${MUTED};font-weight:600">${inLines(senderName)}</p>`,
    `<h1 style="margin:0 0 20px;font-size:20px;line-height:1.3">${inLines(subject)}</h1>`,
    ...paragraphs.map((each) =>
      typeof each === 'string' ? `<p style="margin:0 0 16px">${inLines(each)}</p>` : quotationAsHtml(each),
    ),
    button && `<p style="margin:24px 0 0">${anchor(button, BUTTON)}</p>`,
  ];
  const smallPrint = [footer && inLines(footer), stop && anchor(stop, 'color:inherit')].filter(Boolean).join(' ');
  return `<!doctype html>
<html lang="${escapeHtml(language?.tag ?? 'en')}" dir="${direction}">
<head><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>${escapeHtml(subject)}</title></head>
<body style="margin:0;padding:24px 12px;background:#f4f4f6">
<div dir="${direction}" style="max-width:560px;margin:0 auto;overflow-wrap:anywhere;${FONT}">
<div style="padding:28px;border:1px solid #e0e1e6;border-radius:12px;background:#fff">
${body.filter(Boolean).join('\n')}
</div>
<p style="margin:16px 28px 0;${MUTED}">${smallPrint}</p>
</div>
</body>
</html>
`;
}

function quotationAsHtml({ by, text }: Quotation): string {
  const name = by ? `<div style="${MUTED};font-weight:600">${inLines(by)}</div>` : '';
  const style = 'margin:0 0 12px;padding:12px 16px;border-radius:10px;background:#f4f4f6';
  return `<blockquote style="${style}">${name}<div dir="auto">${inLines(text)}</div></blockquote>`;
}

function anchor({ label, url }: MailLink, style: string): string {
  return `<a href="${escapeHtml(url)}" style="${style}">${escapeHtml(label)}</a>`;
}

function inLines(text: string): string {
  return linesOf(text).map(escapeHtml).join('<br>\n');
}

function linesOf(text: string): string[] {
  return text.split(/\r\n|[\n\r\u2028\u2029]/);
}
