// An approval's id is its conversation's and its card's, joined by a dot. A card's id begins with its turn's.

export function approvalId(conversationId: string, cardId: string): string {
  return `${conversationId}.${cardId}`;
}

export function readApprovalId(id: string): { conversationId: string; turnId: string; cardId: string } {
  const [conversationId = '', turnId = ''] = id.split('.');
  return { conversationId, turnId, cardId: id.slice(conversationId.length + 1) };
}
