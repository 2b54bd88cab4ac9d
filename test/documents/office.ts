import { decode } from '../../src/main/documents/readers.ts'

/** In this process, which is quicker than the decoder's own. */
export async function seen(bytes: Uint8Array, name = 'file') {
  const { text } = await decode({ bytes, name, range: { offset: 1, column: 1, resultBytes: 30_000 } })
  return text.trimEnd()
}

/** Each link is an id, a type and a target. */
export const links = (...all: string[][]) =>
  `<Relationships>${all.map(([id, type, target]) => `<Relationship Id="${id}" Type="x/${type}" Target="${target}"/>`).join('')}</Relationships>`
