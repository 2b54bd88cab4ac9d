// The parsers of short text.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { problemWithRule } from '../../src/main/tasks/rule-problems.ts'
import { nextStart, scheduleProblems } from '../../src/main/tasks/schedule.ts'
import { sourcesIn, valuesIn, valuesInName } from '../../src/main/evidence/values.ts'
import { isAllowedBy } from '../../src/main/guards/command-chain.ts'
import { parseCommand, readingsOf } from '../../src/main/guards/command-rules.ts'
import { covering, escapeGlob, faultIn, matching } from '../../src/main/guards/glob.ts'
import { escapeWildcard, fitsWildcard, parseRule } from '../../src/main/guards/rule.ts'
import { startOfPeriod } from '../../src/main/review/report.ts'
import { excerptOf, gramsOfTerms, termsOf } from '../../src/main/review/search/text.ts'
import { DAY, count, dollars, duration, millisecondsOf } from '../../src/shared/text/units.ts'
import { runs, soupOf, unlessRefused } from './inputs.ts'

const NOW = Date.UTC(2026, 5, 1)
const words = (text) => [' ', ...text.split(' ')]
const FIGURES = words(`0 1 12 500 000 ${'9'.repeat(25)} . , - e _ : / ٣ ５`)
const forAll = (arbitrary, check) =>
  fc.assert(
    fc.property(arbitrary, (text) => void check(text)),
    runs(1500),
  )

test('a time is refused, or is from 1 ms to 366 days', () =>
  forAll(soupOf([...FIGURES, ...words('ms s m h d days 1h 30m')], 4), (text) => {
    if (!duration.safeParse(text).success) return
    expect(millisecondsOf(text)).toBeGreaterThanOrEqual(1)
    expect(millisecondsOf(text)).toBeLessThanOrEqual(366 * DAY)
    expect(text).not.toContain('-')
  }))

test('money and counts are refused, or are finite and above 0', () =>
  forAll(soupOf([...FIGURES, ...words('$ usd k M million Infinity NaN 0x')], 4), (text) => {
    const [usd = 1, whole = 1] = [dollars, count()].map((schema) => schema.safeParse(text).data)
    expect([usd > 0, Number.isFinite(usd), whole > 0, Number.isSafeInteger(whole)]).not.toContain(false)
  }))

test('--since is refused, or is a moment in the past', () =>
  forAll(
    soupOf(
      [...FIGURES, ...words('2026-03-05 2027-01-01 0000-01-01 2026-02-30 T 22:00 24:00 Z +01:00 h d')],
      4,
    ),
    (text) => {
      const at = unlessRefused(() => startOfPeriod(text, NOW)) ?? 0
      expect(Date.parse(new Date(at).toISOString())).toBeLessThanOrEqual(NOW)
    },
  ))

test('a schedule is refused, or has a next start', async () => {
  const field = fc.oneof(
    { arbitrary: fc.constantFrom('*', '2'), weight: 3 },
    soupOf('* 0 1 31 60 / - , L W # ? + mon feb'.split(' '), 3),
  )
  await forAll(fc.array(field, { minLength: 5, maxLength: 5 }), (fields) => {
    const schedule = fields.join(' ')
    if (scheduleProblems(schedule).length === 0) expect(nextStart(schedule, NOW)).toBeGreaterThan(NOW)
  })
})

const globs = soupOf(words('* ** / ? [ ] ! ^ - { } , a z . ( ) | $ + @( !( .. " é [a-z] {a,b}'), 8)

test('a glob is refused, or can be matched in every way', () =>
  forAll(fc.tuple(globs, globs), ([glob, path]) => {
    if (faultIn(glob)) return
    const [matches, covers] = [matching([glob])(path), covering([glob])(path)]
    if (matches) expect(covers).toBe(true)
  }))

test.each(['keep*/', '*/', '**/'])('%s covers what is in the folders that it names', (glob) => {
  expect(covering([glob])('keep-2026/a.txt')).toBe(true)
})

test('escaped text matches itself and nothing longer', () =>
  forAll(globs, (text) => {
    const path = `${text}a`
    expect([path, `${path}b`].map(matching([escapeGlob(path)]))).toEqual([true, false])
    expect([path, `${path}b`].map((other) => fitsWildcard(escapeWildcard(path), other))).toEqual([
      true,
      false,
    ])
  }))

test('a rule is refused, or has lost nothing but spaces', () =>
  forAll(soupOf(words('read_file read_file( run_command( mcp__a * ( ) ) a { ['), 5), (text) => {
    if (problemWithRule(text)) return
    const { tool, pattern } = parseRule(text)
    expect(`${tool}${pattern ? `(${pattern})` : ''}`.replace(/\s/g, '')).toBe(text.replace(/\s/g, ''))
  }))

test('a command that patterns allow has no part that they do not name', () =>
  forAll(
    soupOf(words("ls ls rm sh -c eval ; && | & ( ) $( ` ${ } $(( < > << # = if then fi \" ' $' *")),
    (text) => {
      const command = parseCommand(`ls ${text}`)
      expect(readingsOf(command)).toContain(command.text)
      if (!isAllowedBy(['ls*'], command)) return
      expect(command.isObscure).toBe(false)
      for (const { typed, words: parts } of command.parts)
        expect([typed.slice(0, 2), parts[0]?.slice(0, 2)]).toContain('ls')
    },
  ))

test('every value and date that is found lies in the text, and is its own source', () =>
  forAll(soupOf([...FIGURES, ...words('2026 03 31 March Sept th kg € % pm T ½ 年 月 日')]), (text) => {
    const sources = new Set(sourcesIn(text).flatMap(({ keys }) => keys))
    for (const { at, text: found, keys } of valuesIn(text)) {
      expect(at + found.length).toBeLessThanOrEqual(text.length)
      expect(keys.filter((key) => !sources.has(key) || /NaN|undefined/.test(key))).toEqual([])
    }
    for (const { at } of [...valuesInName(text), ...valuesIn(text, true)])
      expect(at).toBeLessThan(text.length)
  }))

test('any query has terms that are not empty, and marks that lie in the excerpt', () =>
  forAll(soupOf(words('" “ ” * AND NEAR( - a ß ﬁ Σ é 潮 %')), (query) => {
    const terms = termsOf(query)
    if (terms.length === 0) return
    expect([...terms, ...gramsOfTerms(terms)]).not.toContain('')
    const { excerpt, marks } = excerptOf(query, terms)
    for (const edge of marks.flatMap((mark) => Object.values(mark)))
      expect(edge).toBeLessThanOrEqual(excerpt.length)
  }))
