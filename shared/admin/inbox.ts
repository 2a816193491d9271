/** Someone has begun or stopped typing. With no further word, it lapses after six seconds. */
export interface Typist {
  tenant: string;
  conversationId: string;
  role: 'user' | 'operator';
  /** Of a member of staff. `staffId` is there if they have an account. */
  name?: string;
  staffId?: string;
  typing: boolean;
  /** It is a private note, so the customer is not told. */
  note?: boolean;
}
