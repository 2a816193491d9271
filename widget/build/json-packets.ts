// Socket.IO's packet format for the main namespace, without attachments: a type digit, an optional id, then JSON.

interface Packet {
  type: number;
  nsp: string;
  id?: number;
  data?: unknown;
}

export const protocol = 5;
export const PacketType = {
  CONNECT: 0,
  DISCONNECT: 1,
  EVENT: 2,
  ACK: 3,
  CONNECT_ERROR: 4,
  BINARY_EVENT: 5,
  BINARY_ACK: 6,
};

export class Encoder {
  encode({ type, id, data }: Packet): string[] {
    return [`${type}${id ?? ''}${JSON.stringify(data) ?? ''}`];
  }
}

export class Decoder {
  #listener: ((packet: Packet) => void) | undefined;

  on(_event: 'decoded', listener: (packet: Packet) => void): void {
    this.#listener = listener;
  }

  off(): void {
    this.#listener = undefined;
  }

  /** Throws on anything else, and Socket.IO then reconnects. */
  add(text: string): void {
    const [, type, id, json] = /^([0-4])(\d*)(.*)$/s.exec(text) ?? [];
    if (!type) throw new Error('Not a JSON packet');
    this.#listener?.({
      type: Number(type),
      nsp: '/',
      id: id ? Number(id) : undefined,
      data: json ? JSON.parse(json) : undefined,
    });
  }

  destroy(): void {}
}
