// The numbers of a list. Formats go by Word's names.

/** A damaged file can start a list anywhere, and letters grow with the number. */
const MAX_SPELT = 4000
const LATIN = 'abcdefghijklmnopqrstuvwxyz'
const RUSSIAN = 'абвгдежзиклмнопрстуфхцчшщыэюя'
const ROMAN = Object.entries({
  m: 1000,
  cm: 900,
  d: 500,
  cd: 400,
  c: 100,
  xc: 90,
  l: 50,
  xl: 40,
  x: 10,
  ix: 9,
  v: 5,
  iv: 4,
  i: 1,
})

/** After z comes aa, then bb. */
const letters = (alphabet: string, n: number) =>
  alphabet.charAt((n - 1) % alphabet.length).repeat(Math.ceil(n / alphabet.length))

function roman(n: number): string {
  const [letter, worth] = ROMAN.find(([, value]) => value <= n) ?? []
  return letter && worth ? letter + roman(n - worth) : ''
}

const FORMATS = new Map<string, (n: number) => string>([
  ['decimalZero', (n) => String(n).padStart(2, '0')],
  ['lowerLetter', (n) => letters(LATIN, n)],
  ['upperLetter', (n) => letters(LATIN, n).toUpperCase()],
  ['russianLower', (n) => letters(RUSSIAN, n)],
  ['russianUpper', (n) => letters(RUSSIAN, n).toUpperCase()],
  ['lowerRoman', roman],
  ['upperRoman', (n) => roman(n).toUpperCase()],
])

/** A format that is not known gives the right number in digits. */
export function listNumber(n: number, format = 'decimal'): string {
  if (format === 'none' || format === 'bullet') return ''
  return n >= 1 && n < MAX_SPELT ? (FORMATS.get(format)?.(n) ?? String(n)) : String(n)
}

const MAX_LEVEL = 9

export const levelOf = (value: string | number | undefined): number =>
  Math.max(0, Math.min(Math.trunc(Number(value)) || 0, MAX_LEVEL))

export const listLabel = (level: number, label: string): string =>
  label === '' ? '' : `${'  '.repeat(level)}${label} `
