/** 24 hexadecimal digits. `crypto.randomUUID` is missing on plain HTTP pages; this is not. */
export function randomId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}
