/** The tags that a model is told to believe. */
const TRUSTED = /<(?=\s{0,8}\/?\s{0,8}(?:notes|staff_message|customer_attributes|summary_of_earlier_turns)\b)/gi;

/** Text from outside, which cannot pass for Foyer's notes or for a colleague's message. */
export function untrusted(text: string): string {
  return text.replace(TRUSTED, '<\\');
}

/** Text from outside, inside a tag that it cannot close. */
export function tagged(tag: string, text: string, attributes = ''): string {
  const inner = untrusted(text).replaceAll(`</${tag}`, `<\\/${tag}`);
  return `<${tag}${attributes && ` ${untrusted(attributes)}`}>\n${inner}\n</${tag}>`;
}
