const MAX_REMEMBERED = 10_000;

interface HandoffMethods {
  takeOver(id: string, options: { operator: string }): Promise<void>;
  post(id: string, message: { text: string; operator?: string }): Promise<unknown>;
  handBack(id: string, options?: { operator?: string }): Promise<void>;
}

/**
 * The name under which one SDK client took each conversation over. Its `post` and `handBack` then carry that name,
 * so that they are refused once a colleague has the conversation, and do not act as that colleague.
 */
export class HeldConversations {
  readonly #holders = new Map<string, string>();

  naming<Api extends HandoffMethods>(api: Api): Api {
    const holders = this.#holders;
    const methods: HandoffMethods = {
      takeOver: async (id, options) => {
        await api.takeOver(id, options);
        holders.delete(id);
        holders.set(id, options.operator);
        const [oldest = ''] = holders.keys();
        if (holders.size > MAX_REMEMBERED) holders.delete(oldest);
      },
      post: (id, message) => api.post(id, this.#named(id, message)),
      handBack: async (id, options = {}) => {
        await api.handBack(id, this.#named(id, options));
        holders.delete(id);
      },
    };
    return { ...api, ...methods };
  }

  #named<Fields extends { operator?: string }>(id: string, fields: Fields): Fields {
    const operator = fields?.operator ?? this.#holders.get(id);
    return operator === undefined ? fields : { ...fields, operator };
  }
}
