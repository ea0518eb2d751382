// The functions that are used. The package has no types of its own.
declare module "sodium-native" {
  type Bytes = Uint8Array;
  const sodium: {
    crypto_aead_xchacha20poly1305_ietf_encrypt(
      out: Bytes,
      plaintext: Bytes,
      associated: Bytes,
      unused: null,
      nonce: Bytes,
      key: Bytes,
    ): number;
    /** Throws unless the tag is right. */
    crypto_aead_xchacha20poly1305_ietf_decrypt(
      out: Bytes,
      unused: null,
      sealed: Bytes,
      associated: Bytes,
      nonce: Bytes,
      key: Bytes,
    ): number;
    crypto_sign_verify_detached(signature: Bytes, message: Bytes, publicKey: Bytes): boolean;
  };
  export default sodium;
}
