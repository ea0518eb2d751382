// The server's one secret. An erasure key seals conversation keys that a device has already sealed, so it opens no
// content. Destroying it makes those keys useless in every copy of the database.
import { open, randomKey, seal } from "../seal/symmetric.ts";
import { digest, encode } from "../verify/encoding.ts";

/** The row that a conversation key belongs in. */
export interface KeyPlace {
  conversationId: string;
  generation: number;
}

/** The secret of a new erasure key, for a key store to keep. */
export const newErasureSecret = (): Uint8Array => randomKey<"erasure">();

export class ErasureKey {
  readonly epoch: number;
  readonly #secret: Uint8Array;

  constructor(epoch: number, secret: Uint8Array) {
    if (secret.length !== 32) throw new Error("An erasure key has 32 bytes.");
    this.epoch = epoch;
    this.#secret = secret;
  }

  /** Tells this key from any other, and reveals nothing of it. */
  get fingerprint(): string {
    return digest("erasure-key-hash", this.epoch, this.#secret);
  }

  seal(sealedKey: Uint8Array, place: KeyPlace): Buffer {
    return seal(this.#secret, sealedKey, this.#context(place));
  }

  /** Undefined for another key, another row, or any change. */
  open(stored: Uint8Array, place: KeyPlace): Uint8Array | undefined {
    return open(this.#secret, stored, this.#context(place));
  }

  #context({ conversationId, generation }: KeyPlace): Buffer {
    return encode("erasable-key", this.epoch, conversationId, generation);
  }
}
