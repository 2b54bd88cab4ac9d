import { analyse } from 'chardet'
import iconv from 'iconv-lite'

const WESTERN = 'windows-1252'
/** In order of likelihood: Windows, Central Europe, old Macs, DOS. */
const LATIN = [WESTERN, 'windows-1250', 'iso-8859-2', 'macintosh', 'cp850']
/** Letter frequencies say nothing reliable about fewer bytes outside ASCII than this. */
const ENOUGH_FOR_STATISTICS = 24
/** How far, out of 100, the statistics must favour another Latin encoding over the Western one. */
const CLEAR_LEAD = 10
const CONFIDENT = 30

/** What a wrong Latin encoding makes of words: signs among letters, and capitals after small letters. */
const ODDITIES =
  /[\u0080-\u009f\ufffdƒˆ˜ˇ˘˛˝\u2500-\u259f]|(?<=\p{L})[^\p{L}\p{ASCII}’‘´–—…·°×\u00a0\u00ad](?=\p{L})|(?<=\p{Ll})(?!\p{ASCII})\p{Lu}|(?<=\p{L})[‚¹¿¡±]|[³¿¥£](?=\p{Ll}{2})/gu

const countOf = (text: string, pattern: RegExp) => text.match(pattern)?.join('').length ?? 0

/** The likeliest encoding of text that is not Unicode. */
export function guessLegacyEncoding(sample: Buffer): string {
  const raw = sample.toString('latin1')
  const high = countOf(raw, /[\x80-\xff]+/g)
  // Accents stand alone among ASCII letters. Other scripts come in runs, as do Shift JIS's pairs of bytes.
  const inRuns = countOf(raw, /[\x80-\xff]{3,}|(?:[\x81-\x83][\x40-\x7e]){2,}/g)
  return (inRuns * 2 > high && otherScript(sample)) || latinScript(sample, high)
}

function candidates(sample: Buffer) {
  return analyse(sample)
    .map(({ name, confidence }) => ({ name: name.toLowerCase(), confidence }))
    .map((guess) => (guess.name === 'iso-8859-1' ? { ...guess, name: WESTERN } : guess))
    .filter(({ name }) => !/^(utf|ascii)/.test(name) && iconv.encodingExists(name))
    .filter(({ name }) => !iconv.getDecoder(name).write(sample).includes('\ufffd'))
}

function otherScript(sample: Buffer): string | undefined {
  const guesses = candidates(sample).filter(({ name }) => !LATIN.includes(name) && !/1254|8859-9/.test(name))
  const [best] = guesses
  if (best && best.confidence >= CONFIDENT) return best.name
  // Too short for statistics, but kana and well-formed Cyrillic words rarely come about by chance.
  const japanese = ['shift_jis', 'euc-jp'].find((name) => {
    const text = iconv.decode(sample, name)
    return /[\u3041-\u30ff]{2}/.test(text) && !/[\ufffd\uff61-\uff9f]/.test(text)
  })
  const words = iconv.decode(sample, 'windows-1251').match(/[^\p{ASCII}«»№–—\s]+/gu) ?? []
  const isRussian = words.every((word) => /^([А-ЯЁІЇЄ]?[а-яёіїє]*|[А-ЯЁІЇЄ]+)$/.test(word))
  return japanese ?? (isRussian ? 'windows-1251' : best?.name)
}

function latinScript(sample: Buffer, high: number): string {
  const oddness = (name: string) => countOf(iconv.decode(sample, name), ODDITIES)
  // One odd character among many good ones is a typing slip, and no reason to doubt the encoding.
  const isPlausible = oddness(WESTERN) * 10 <= high
  if (!isPlausible) return LATIN.toSorted((a, b) => oddness(a) - oddness(b))[0] ?? WESTERN
  if (high < ENOUGH_FOR_STATISTICS) return WESTERN
  const guesses = candidates(sample)
  const western = guesses.find(({ name }) => name === WESTERN)?.confidence ?? 0
  const best = guesses.find(({ name }) => /125[04]|8859-[29]/.test(name))
  return best && best.confidence >= western + CLEAR_LEAD ? best.name : WESTERN
}
