/** A mail is text with no signature, so here the name counts too. It begins with a header, or a mailbox's "From " line. */
export function isMail(name: string, bytes: Uint8Array): boolean {
  return /\.eml$/i.test(name) && /^(From |[\w-]+:)/.test(new TextDecoder().decode(bytes.subarray(0, 100)))
}
