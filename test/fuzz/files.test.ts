// The parsers of files: good ones, damaged at random.
import fs from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { loadSettings } from '../../src/main/config/settings-file.ts'
import { loadSuite } from '../../src/main/evals/suite-file.ts'
import { examineLog } from '../../src/main/review/examine-log.ts'
import { savedEventsIn } from '../../src/main/review/saved-log.ts'
import { lineOf, verifyChain } from '../../src/main/store/chain.ts'
import { loadTask } from '../../src/main/tasks/task-file.ts'
import { bomOf, decodePart, decodeText, encodeText } from '../../src/main/workspace/text.ts'
import { limitsOf, resolvedTaskSchema } from '../../src/shared/task/task.ts'
import { fixture, docx, xlsx } from '../documents/samples.ts'
import { call, scene, scratch, write } from '../support/scene.ts'
import { toolsOn } from '../tools/toolbox.ts'
import { damaged, runs, soupOf, unlessRefused } from './inputs.ts'

const TASK = `name: Dockets
folder: scans
prompt: |
  Rename each docket.
limits: &limits {steps: 20, usd: $1.50, time: 1h 30m}
permissions:
  deny: ["write_file(in/**)", run_command]
protect: "*.{jpg,png}"
items: {files: "*", renamed_to: '^[a-z]+$', max_unknown: 10%}
done_when:
  - command: npm test # all of them
network:
  - {url: "https://vendor.example/api/", headers: {A: b}}
schedule: "0 2 * * *"
`
const SETTINGS =
  'daily_usd: 5\nnotify:\n  webhook: https://pager.example/a\nprices:\n  local: {input: 0, output: 1}\n'
const SUITE = `trials: 3
min_pass_rate: 0.8
cases:
  - task: plain.yaml
    expect: answered
    graders: [{unchanged: "a/**"}, {never_called: delete_file}]
    faults:
      - {tool: read_file, error: no}
`
const yamlPieces = soupOf(
  [
    ': ',
    '- ',
    '? ',
    '  ',
    '\n---\n',
    ...'[ ] { } , # | > &a *a *limits <<: !!binary !!set ! ~ .inf .nan -1 1e999 __proto__ %YAML'.split(' '),
  ],
  2,
)

test.each([
  [
    'task.yaml',
    TASK,
    (file) => {
      const task = loadTask(file)
      expect(resolvedTaskSchema.parse(JSON.parse(JSON.stringify(task)))).toEqual(task)
      return limitsOf(task.limits).usd
    },
  ],
  ['settings.yaml', SETTINGS, (file) => loadSettings(path.dirname(file)).daily_usd ?? 0],
  ['suite.yaml', SUITE, (file) => loadSuite(file).usd],
])('a damaged %s is refused, or has a finite cap', async (name, good, capOf) => {
  const root = scratch()
  const file = path.join(root, name)
  write(root, { 'scans/a': '', 'plain.yaml': 'folder: scans\nprompt: Go.', [name]: good })
  expect(capOf(file)).toBeGreaterThan(0)
  await fc.assert(
    fc.property(damaged(good, yamlPieces), (text) => {
      fs.writeFileSync(file, text)
      expect(unlessRefused(() => capOf(file)) ?? 0).toBeLessThan(Infinity)
    }),
    runs(400),
  )
})

test('a damaged log is refused or replayed, and verifies only as far as it is unchanged', async () => {
  const s = await scene({
    script: [call('write_file', { path: 'a.csv', content: '41.5' }), call('read_file', { path: 'b' })],
  })
  const { run } = await s.run()
  const good = (await s.cli('log', run)).stdout
  const lines = good.trim().split('\n')
  const leaves = [...good.matchAll(/(?<=":)(-?[\d.]+|"[^"\\]*"|true|false|null|\[\])/g)]
  const retyped = fc
    .tuple(
      fc.constantFrom(...leaves),
      fc.constantFrom('-1', '0', '0.5', '1e300', '""', '"__proto__"', 'null', '[]', '{}'),
    )
    .map(([{ 0: leaf, index }, value]) => good.slice(0, index) + value + good.slice(index + leaf.length))
  const shuffled = fc
    .array(fc.constantFrom(...lines), { maxLength: 20 })
    .map((rest) => [lines[0], ...rest].join('\n'))
  await fc.assert(
    fc.property(fc.oneof(damaged(good, soupOf(['{', '}', '[', ',', '9'], 2)), retyped, shuffled), (text) => {
      const events = [...savedEventsIn(Buffer.from(text))]
      const verdict = verifyChain(events)
      expect(events.slice(0, verdict.events).map(lineOf)).toEqual(lines.slice(0, verdict.events))
      const opened = unlessRefused(() => examineLog('a.jsonl', Buffer.from(text)))
      const { problem: _wording, ...facts } = verdict
      expect(opened?.survey.chain ?? verdict).toMatchObject(facts)
    }),
    runs(150),
  )
})

test('any bytes are text or binary, and text that is decoded is saved with the same meaning', async () => {
  const marks = fc
    .constantFrom('', 'efbbbf', 'fffe', 'feff', 'fffe0000', '0000feff')
    .map((hex) => Buffer.from(hex, 'hex'))
  const prose = fc.tuple(
    soupOf(['Seán ', 'quay ', '€', '潮'], 30),
    fc.constantFrom('utf8', 'utf16le', 'latin1'),
  )
  const bodies = fc.oneof(
    fc.uint8Array({ maxLength: 200 }),
    prose.map(([text, encoding]) => Buffer.from(text, encoding)),
  )
  await fc.assert(
    fc.property(marks, bodies, (mark, body) => {
      const decoded = decodeText(Buffer.concat([mark, body]))
      if (!decoded || decoded.text.includes('\ufffd') || !decoded.text.isWellFormed()) return
      const saved = encodeText(decoded.text, decoded.form)
      expect(decodePart(saved.subarray(bomOf(decoded.form).length), decoded.form)).toBe(decoded.text)
    }),
    runs(1000),
  )
})

const ROWS =
  '<row r="1"><c t="s"><v>0</v></c><c r="C1" s="1"><v>46085</v></c><c s="3"><f>A1</f><v>12.5</v></c></row><row r="9"><c r="B9" t="b"><v>1</v></c></row>'
const BODY =
  '<w:p><w:r><w:t>a</w:t><w:tab/></w:r></w:p><w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr><w:p><w:r><w:t>1</w:t></w:r></w:p></w:tc></w:tr></w:tbl>'
/** Still well-formed, so that it gets past the XML parser to ours. */
const withOddValues = (xml) =>
  fc
    .array(
      fc.option(
        fc.constantFrom('', '-1', '0.5', '1e99', '4294967296', 'ZZZZZZZ1', 'NaN', 'd', 'constructor'),
        { freq: 2 },
      ),
      { minLength: 20 },
    )
    .map((odd) => xml.replace(/(?<==")\w+|(?<=<v>)[\d.]+/g, (value, at) => odd[at % odd.length] ?? value))
const withOddBytes = (bytes) =>
  fc
    .array(fc.tuple(fc.noBias(fc.nat(bytes.length - 9)), fc.constantFrom(0, 1, 2, 127, 255)), {
      minLength: 1,
      maxLength: 4,
    })
    .map((edits) => {
      const copy = Buffer.from(bytes)
      for (const [at, byte] of edits) copy[at + 8] = byte
      return copy
    })

test.each([
  [
    'sheet',
    () =>
      fc
        .oneof(withOddValues(ROWS), damaged(ROWS, soupOf(['<c>', '</row>', '&'], 1)))
        .map((rows) => () => xlsx(rows)),
  ],
  [
    'document',
    () =>
      fc
        .oneof(withOddValues(BODY), damaged(BODY, soupOf(['<w:tc>', '</w:p>'], 1)))
        .map((body) => () => docx(body)),
  ],
  ['archive', async () => withOddBytes(await xlsx(ROWS)).map((bytes) => () => bytes)],
  [
    'TIFF',
    () =>
      fc
        .oneof(
          ...['three-pages.tif', 'sixteen-greys.tif', 'grey-jpeg.tif'].map((name) =>
            withOddBytes(fixture(name)),
          ),
        )
        .map((bytes) => () => bytes),
  ],
])('a damaged %s is read, or refused by name before any cap on decoding', async (_, files) => {
  const { at, read } = toolsOn({ file: '' })
  await fc.assert(
    fc.asyncProperty(await files(), async (make) => {
      fs.writeFileSync(at('file'), await make())
      const result = await read('file').catch((error) => error)
      if (!(result instanceof Error)) {
        expect(result.text).not.toContain('undefined')
        return
      }
      expect(result.name).toBe('ToolFailure')
      expect(result.message).toMatch(/^Cannot read file: /)
      expect(result.message).not.toMatch(/takes more than|of memory|Cannot read properties/)
    }),
    { ...runs(60), endOnFailure: true },
  )
})
