// Parsers given the hardest input for them. The limits themselves are tried in test/limits.
import { expect, test } from 'vitest'
import { parseCommand, readingsOf } from '../../src/main/guards/command-rules.ts'
import { startOfPeriod } from '../../src/main/review/report.ts'
import { parseLog } from '../../src/main/review/parse-log.ts'
import { unlessHung } from './inputs.ts'

const many = (text) => text.repeat(400_000)

test('a line of too many values is not parsed', () => {
  expect(parseLog([{ body: `[${'0,'.repeat(5_000_000)}`, hash: '' }]).problem).toMatch(
    /5,000,000 JSON values/,
  )
})

test('a long --since is refused', () => {
  expect(() => unlessHung(() => startOfPeriod(many('1'), 0))).toThrow(/not a time or a date/)
})

test('a command too long to run is not parsed, and no pattern allows it', () => {
  expect(unlessHung(() => parseCommand(many('ls;')))).toMatchObject({
    parts: [],
    isObscure: true,
  })
})

test('wrappers inside wrappers do not multiply the readings of a command', () => {
  const readings = unlessHung(() => readingsOf(parseCommand(`${'env eval '.repeat(1000)}rm a`)))
  expect(readings.length).toBeLessThan(1000)
  expect(readingsOf(parseCommand("find -name eval -exec sh -c 'ls' ';' -exec sh -c 'rm a' ';'"))).toContain(
    'rm a',
  )
})
