// What a file is, from its first bytes. A name proves nothing: scanners and mail programs get it wrong.
export const HEAD_BYTES = 64

const SIGNATURES = [
  ['JPEG', /^ffd8ff/],
  ['PNG', /^89504e470d0a1a0a/],
  ['GIF', /^474946383[79]61/],
  ['WebP', /^52494646.{8}57454250/],
  ['BMP', /^424d.{24}(0c|28|34|38|40|6c|7c)000000/],
  ['TIFF', /^(49492a00|4d4d002a)/],
  ['BigTIFF', /^(49492b00|4d4d002b)/],
  // "ftyp", then heic, heix, hevc, mif1 or msf1
  ['HEIC', /^.{8}66747970(68656963|68656978|68657663|6d696631|6d736631)/],
  ['AVIF', /^.{8}66747970617669(66|73)/],
  // "%PDF-1." after any BOM or blank lines that a web server put first
  ['PDF', /^(efbbbf)?(0a|0d|20)*255044462d3.2e/],
  ['zip', /^504b0304/],
  ['old Office', /^d0cf11e0a1b11ae1/],
] as const

export type Kind = (typeof SIGNATURES)[number][0]

export function kindOf(bytes: Uint8Array): Kind | undefined {
  const head = Buffer.from(bytes.subarray(0, HEAD_BYTES)).toString('hex')
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0]
}

export function isPicture(kind: Kind | undefined): boolean {
  return ['JPEG', 'PNG', 'GIF', 'WebP', 'BMP', 'TIFF'].includes(kind ?? '')
}

/** Completes "It is …". */
export function describeKind(kind: Kind): string {
  if (kind === 'zip') return 'an Office document or a zip archive'
  if (kind === 'old Office') return 'an old Office file (such as .xls or .doc) or a password-protected one'
  return kind === 'PDF' ? 'a PDF' : `a picture (${kind})`
}
