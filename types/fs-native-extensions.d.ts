// Pinned at 1.5.1, which has no types of its own: 1.6 crashes Node 20 as it loads.
declare module "fs-native-extensions" {
  const extensions: {
    /** An exclusive lock on the whole file, held until the descriptor closes. False when another holds it. */
    tryLock(descriptor: number): boolean;
    /** An extended attribute, or null when the file has none of that name. */
    getAttrSync(descriptor: number, name: string): Buffer | null;
    setAttrSync(descriptor: number, name: string, value: Buffer): void;
    removeAttrSync(descriptor: number, name: string): void;
  };
  export default extensions;
}
