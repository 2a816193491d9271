/** 24 hexadecimal digits. `crypto.randomUUID` is missing on plain HTTP pages; this is not. */
export function randomId(): string {
  return crypto.getRandomValues(new Uint8Array(24)).reduce((id, byte) => id + (byte % 16).toString(16), '');
}
