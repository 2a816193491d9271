/** What to add to a request. It goes only to the origin that the request was first sent to. */
export interface Credential {
  headers: Record<string, string>;
  query?: Record<string, string>;
}
