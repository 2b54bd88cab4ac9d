// Finds a value in spite of how OCR tends to miss it. No slip turns one digit into another.
import type { Place, Wanted } from './finding.ts'

const LOOKALIKES: Record<string, string> = { 0: 'OQD', 1: 'Il|', 2: 'Z', 5: 'S', 8: 'B' }
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ')
const POINT = String.raw`(?: ?[.,·，。] ?)`
/** A receipt's printer leaves little room between a date and its time, or between two columns. */
const TIME = String.raw`\d\d?[:：.]\d\d`
const AMOUNT = String.raw`\d+[.,]\d\d(?!\d)`

const spelt = (digits: string): string =>
  digits.replace(/\d/g, (digit) => `[${digit}${LOOKALIKES[digit] ?? ''}]`)

function numberForms(key: string, isMoney: boolean): string[] {
  const [, whole, decimals = ''] = /^(\d{1,15})(?:\.(\d+))?$/.exec(key) ?? []
  if (!whole) return []
  const grouped = whole
    .split(/(?=(?:\d{3})+$)/)
    .map(spelt)
    .join('[,.]?')
  const fraction = isMoney ? decimals.padEnd(2, '0') : decimals
  const number = fraction ? `${grouped}${POINT}${spelt(fraction)}` : grouped
  const start = String.raw`(?:(?<!\d|\d[.,])|(?<=\d[.,]\d\d)(?=\d+[.,]))`
  return [String.raw`${start}${number}(?:(?!\d|[.,]\d| ?(?:%|[ap]m\b))${isMoney ? `|(?=${AMOUNT})` : ''})`]
}

function dateForms(key: string): string[] {
  const [, year, month, day] = /^(\d{4})-(\d+)-(\d+)$/.exec(key) ?? []
  if (!year || !month || !day) return []
  const padded = (digits: string): string => spelt(digits.padStart(2, '0'))
  const loose = (digits: string): string => `(?:${padded(digits)}|${spelt(digits)})`
  const [longYear, shortYear] = [spelt(year), spelt(year.slice(2))]
  const anyYear = `(?:${longYear}|${shortYear})`
  const name = `${MONTHS[Number(month) - 1]?.replace('o', '[o0]')}[a-z]{0,6}`
  const [mark, gap] = [' ?[-/.,] ?', `[-/.,' ]{0,2}`]
  // With all eight digits in their places, a stroke may be lost, or read as a 1 or a 7.
  const stroke = `(?:${mark}|[ 17Il|])?`
  const [d, m] = [padded(day), padded(month)]
  const whole = [`${d}${stroke}${m}${stroke}${longYear}`, `${m}${stroke}${d}${stroke}${longYear}`]
  const others = [
    // With six, one stroke must be left.
    ...[`${d} ?${m}[-/]`, `${d}[-/]${m} ?`, `${m} ?${d}[-/]`, `${m}[-/]${d} ?`].map(
      (start) => String.raw`${start}${shortYear}(?!:)`,
    ),
    `${loose(day)}${mark}${loose(month)}${mark}${anyYear}`,
    `${loose(month)}${mark}${loose(day)}${mark}${anyYear}`,
    `${anyYear}${mark}${m}${mark}${d}`,
    `${loose(day)}${gap}${name}${gap}${anyYear}`,
    `${name}${gap}${loose(day)}${gap}${longYear}`,
  ]
  return [
    String.raw`(?:(?<!\d)|(?<=:\d\d))(?:${[...whole, ...others].join('|')})(?:(?!\d)|(?=${TIME}))`,
    // Whole and with its strokes, it is a date whatever it is glued to.
    `${d}[-/]${m}[-/]${longYear}`,
  ]
}

export function placesWithSlips(text: string, { keys, kind }: Wanted): Place[] {
  const forms = keys.flatMap((key) =>
    kind === 'date' ? dateForms(key) : kind === 'any' ? [] : numberForms(key, kind === 'money'),
  )
  if (forms.length === 0) return []
  return [...text.matchAll(new RegExp(forms.join('|'), 'gi'))]
    .filter(([match]) => isMostlyDigits(match) && (kind === 'date' || /\D/.test(match)))
    .map(({ 0: match, index }) => ({ at: index, length: match.length }))
}

/** "SO" is a word, and no 50. */
const isMostlyDigits = (match: string): boolean =>
  match.replace(/\D/g, '').length >= match.replace(/\p{L}{3,}|\P{L}/gu, '').length

/** Letters and digits alone, in lower case and without accents, each with its place in the text. */
function plain(text: string): { letters: string; places: number[] } {
  const found = [...text.matchAll(/[\p{L}\p{N}]/gu)]
  const letters = found.map(([letter]) => letter.toLowerCase().normalize('NFKD').charAt(0)).join('')
  return {
    letters: letters.replace(/o/g, '0').replace(/[il]/g, '1'),
    places: found.map(({ index }) => index),
  }
}

/** One letter in so many may differ, be missing or be added. */
const LETTERS_A_SLIP = 6
const MAX_SEARCHED_LENGTH = 200_000
const MAX_WANTED_LENGTH = 200

/** Words such as a supplier's name, whatever their case, spaces and punctuation. A reference must have just its digits. */
export function placeOfWords(text: string, words: string): Place | undefined {
  const { letters, places } = plain(text.slice(0, MAX_SEARCHED_LENGTH))
  const wanted = plain(words.slice(0, MAX_WANTED_LENGTH)).letters
  if (!wanted) return undefined
  const isReference = /\d{3}/.test(words)
  const slips = isReference ? 0 : Math.floor(wanted.length / LETTERS_A_SLIP)
  const placeOf = ({ from, to }: { from: number; to: number }): Place => {
    const [at = 0, last = 0] = [places[from], places[to]]
    return { at, length: last + 1 - at }
  }
  // The fewest slips with which each start of the words ends at the present letter, and where it began.
  let column = Array.from({ length: wanted.length + 1 }, (_, cost) => ({ cost, from: 0 }))
  let best = { cost: slips + 1, from: 0, to: 0 }
  for (let to = 0; to < letters.length && best.cost > 0; to++) {
    let above = { cost: 0, from: to + 1 }
    column = column.map((left, row, before) => {
      const diagonal = before[row - 1]
      if (!diagonal) return above
      const kept = { from: diagonal.from, cost: diagonal.cost + Number(wanted[row - 1] !== letters[to]) }
      const shifted = left.cost < above.cost ? left : above
      return (above = kept.cost <= shifted.cost + 1 ? kept : { from: shifted.from, cost: shifted.cost + 1 })
    })
    if (above.cost < best.cost && !(isReference && cutsNumber(text, placeOf({ ...above, to }))))
      best = { ...above, to }
  }
  return best.cost <= slips ? placeOf(best) : undefined
}

/** 2041 is no more in 20417 than in 2047. It is in 002041. */
const cutsNumber = (text: string, { at, length }: Place): boolean =>
  /[1-9]0*\d$/.test(text.slice(Math.max(0, at - MAX_WANTED_LENGTH), at + 1)) ||
  /^\d\d/.test(text.slice(at + length - 1, at + length + 1))
