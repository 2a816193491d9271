/** `input` includes cached tokens. */
export interface Usage {
  input: number;
  output: number;
}
