// In Symbol, Wingdings and Webdings a letter is drawn as something else: "m" is μ, and "þ" a ticked box.
import { codePoint } from 'dingbat-to-unicode'

/** Office also stores such a character this far up, among those for private use. */
const PRIVATE_START = 0xf000

export function inFont(text: string, font = ''): string {
  const family = font.replace(/ ?MT$/, '')
  if (!/^(symbol|webdings|wingdings( [23])?)$/i.test(family)) return text
  return text.replace(/[!-\xff\uf020-\uf0ff]/g, (character) => {
    const code = character.charCodeAt(0) % PRIVATE_START
    return codePoint(family, code)?.string ?? (character === '\xa0' ? character : unknown(font))
  })
}

/** A character that the file gives by its number in a font. */
export function symbolOf(code: number, font = ''): string {
  if (!(code >= 0x20 && code <= 0x10ffff)) return unknown(font)
  const text = inFont(String.fromCodePoint(code), font)
  return /\p{Private_Use}/u.test(text) ? unknown(font) : text
}

export function bulletOf(text: string, font?: string): string {
  const bullet = inFont(text, font)
  return /[\p{Private_Use}[]/u.test(bullet) ? '•' : bullet
}

const unknown = (font: string) => `[a symbol in the font ${font}]`
