// Dates as people write them. One spelling can mean several days, and each of those is a key.

export interface Found {
  text: string
  at: number
  /** Two values are the same if they share a key. */
  keys: string[]
}

const LANGUAGES = ['en', 'de', 'fr', 'es', 'it', 'nl', 'pt', 'sv', 'da', 'pl', 'cs']
let months: Map<string, number> | undefined

/** Tills and old programs leave accents out. */
const plainWord = (word = ''): string =>
  word
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\p{M}.]/gu, '')

function monthNames(): Map<string, number> {
  const names = new Map(Object.entries({ sept: 9, janner: 1, maerz: 3, mrz: 3 }))
  for (const language of LANGUAGES) {
    // Beside a day, some languages bend the month's name.
    for (const options of [
      { month: 'long' },
      { month: 'short' },
      { month: 'long', day: 'numeric' },
    ] as const) {
      const format = new Intl.DateTimeFormat(language, { ...options, timeZone: 'UTC' })
      for (let month = 1; month <= 12; month++) {
        const part = format.formatToParts(Date.UTC(2000, month - 1, 15)).find(({ type }) => type === 'month')
        const name = plainWord(part?.value)
        if (!names.has(name)) names.set(name, month)
      }
    }
  }
  return names
}

const monthOf = (word = ''): number | undefined => (months ??= monthNames()).get(plainWord(word))

/** Without a year, the key is such as `-3-6`. */
function keyOf(
  year: string | undefined,
  month: string | number | undefined,
  day: string | undefined,
): string[] {
  const [m, d] = [Number(month), Number(day)]
  if (!(m >= 1 && m <= 12 && d >= 1 && d <= 31)) return []
  const years = year?.length === 2 ? [`20${year}`, `19${year}`] : [year ?? '']
  return years.map((full) => `${full}-${m}-${d}`)
}

/** Short months in other languages. With no year beside them they are far more often English. */
const PLAIN_WORDS = /^(set|out|ago|gen|mag|lip|led|pro|sty)$/i

const withoutYear = (month = '', day?: string): string[] =>
  PLAIN_WORDS.test(month) ? [] : keyOf(undefined, monthOf(month), day)

const eitherOrder = (year?: string, a?: string, b?: string): string[] => [
  ...keyOf(year, b, a),
  ...keyOf(year, a, b),
]

const START = String.raw`(?<!\d|\d[.,])`
const END = String.raw`(?!\d|\.\d)`
const YEAR = String.raw`((?:19|20)\d\d)`
const DAY = String.raw`(\d\d?)(?:st|nd|rd|th|er|º)?`
const WORD = String.raw`(?<!\p{L})(\p{L}{3,12})(?!\p{L})\.?`
const GAP = '[ ._/-]{0,2}'
const SHORT_YEAR = String.raw`(\d\d)(?![\d:]|[.,]\d| ?kg)`

type Reader = (parts: (string | undefined)[]) => string[]
const form = (source: string, read: Reader): [RegExp, Reader] => [new RegExp(source, 'giu'), read]

/** The surer forms come first, and take their text away from the later ones. */
const FORMS = [
  form(String.raw`(?<!\d)${YEAR}(\. |[-/._年])(\d\d?)(?:\2|月)(\d\d?)(?!\d)`, ([y, , m, d]) =>
    keyOf(y, m, d),
  ),
  form(String.raw`(?<!\d|\d\.)(\d\d?)( ?[-/]|[._]) ?(\d\d?)\2 ?${YEAR}${END}`, ([a, , b, y]) =>
    eitherOrder(y, a, b),
  ),
  form(String.raw`(?<!\d|\d\.)(\d\d?)([-/.])(\d\d?)\2(\d\d)${END}`, ([a, , b, y]) => [
    ...eitherOrder(y, a, b),
    ...(a?.length === 2 ? keyOf(a, b, y) : []),
  ]),
  form(`${START}${DAY}${GAP}(?:of |de )?${WORD},?${GAP}(?:de )?${YEAR}${END}`, ([d, m, y]) =>
    keyOf(y, monthOf(m), d),
  ),
  form(`${WORD}${GAP}${DAY}(?:, {0,2}| {2}|[ _/-])${YEAR}${END}`, ([m, d, y]) => keyOf(y, monthOf(m), d)),
  form(`${START}${YEAR}[ _/-]${WORD}[ _/-]${DAY}${END}`, ([y, m, d]) => keyOf(y, monthOf(m), d)),
  form(String.raw`${START}${DAY}([ /-]?)${WORD}\2'?${SHORT_YEAR}`, ([d, gap, m = '', y]) =>
    // In "6 March 12 boxes", 12 is no year.
    PLAIN_WORDS.test(m) ? [] : [...keyOf(y, monthOf(m), d), ...(gap === ' ' ? withoutYear(m, d) : [])],
  ),
  // In "March 6, 12 boxes" it is no year either.
  form(
    String.raw`${WORD}(?:[/-]${DAY}[/-]| ${DAY}(?:,? ['’]|, (?!\d+ \p{L})))${SHORT_YEAR}`,
    ([m = '', a, b, y]) =>
      PLAIN_WORDS.test(m) ? [] : [...keyOf(y, monthOf(m), a ?? b), ...withoutYear(m, b)],
  ),
  form(String.raw`${START}${DAY}\.? (?:of |de )?${WORD}`, ([d, m]) => withoutYear(m, d)),
  form(String.raw`${WORD} ${DAY}(?!\d|[.,]\d)`, ([m, d]) => withoutYear(m, d)),
]

/** Returns the dates, and the text with each of them blanked out. */
export function takeDates(text: string): { dates: Found[]; rest: string } {
  const dates: Found[] = []
  // A space that does not break is a space, except as a thousands mark.
  let rest = text.replace(/(?<!\d)\p{Zs}|\p{Zs}(?!\d{3}(?!\d))/gu, ' ')
  for (const [pattern, read] of FORMS) {
    rest = rest.replace(pattern, (match: string, ...more: unknown[]) => {
      const keys = read(more.slice(0, -2).map((part) => (typeof part === 'string' ? part : undefined)))
      if (keys.length === 0) return match
      dates.push({ text: match, at: Number(more.at(-2)), keys })
      return '\0'.repeat(match.length)
    })
  }
  return { dates, rest }
}

/** The days that a run of digits such as 20260306, 06032026 or 20260306143000 may stand for. */
export function compactDate(digits: string): string[] {
  if (/^20\d{6}([01]\d|2[0-3])([0-5]\d){1,2}$/.test(digits)) return compactDate(digits.slice(0, 8))
  if (!/^(\d{6}|\d{8})$/.test(digits)) return []
  const length = digits.length - 4
  const keys = [
    ...keyOf(digits.slice(0, length), digits.slice(length, -2), digits.slice(-2)),
    ...eitherOrder(digits.slice(4), digits.slice(0, 2), digits.slice(2, 4)),
  ]
  return keys.filter((key) => /^(19|20)/.test(key))
}

/** "2:30 pm" is a source for 14:30, 1430 and 143000. */
export function clockTimes(text: string): Found[] {
  return [...text.matchAll(/(?<![\d:.])(\d\d?):(\d\d)(?::(\d\d))?(?!\d)(?: ?([ap])\.?m\b)?/gi)].map(
    (match) => {
      const [whole, h, minutes, seconds = '00', half] = match
      const hour = half ? (Number(h) % 12) + (/p/i.test(half) ? 12 : 0) : Number(h)
      const spellings = [hour, hour % 12 || 12, `${hour}${minutes}`, `${hour}${minutes}${seconds}`]
      return { text: whole, at: match.index, keys: spellings.map((digits) => String(Number(digits))) }
    },
  )
}

/** "November 2026" is a source for the 11 in 2026-11. */
export function namedMonths(text: string): Found[] {
  return [...text.matchAll(new RegExp(`${WORD},? ${YEAR}`, 'gu'))].flatMap(({ 0: match, 1: word, index }) => {
    const month = monthOf(word)
    return month ? [{ text: match, at: index, keys: [String(month)] }] : []
  })
}
