import fs from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Refusal } from '../../src/shared/text/errors.ts'
import { checkDraft, loadTask, readTaskDraft } from '../../src/main/tasks/task-file.ts'
import { folderWith } from '../workspace/folder.ts'

const BASE = 'folder: scans\nprompt: Add up René’s.\n'
const TASK = `${BASE}limits:\n  usd: 2\n`

function saved(content: string | Uint8Array) {
  const folder = folderWith({ 'night.yaml': content, 'scans/new/a': '', '007/a': '', 'replies.json': '' })
  return { ...folder, file: folder.at('night.yaml') }
}

test.each([
  ['plainly', TASK],
  ['with a BOM and CRLF', `\ufeff${TASK.replaceAll('\n', '\r\n')}`],
  ['with CR', TASK.replaceAll('\n', '\r')],
  ['as UTF-16', Buffer.from(`\ufeff${TASK}`, 'utf16le')],
  ['as UTF-16 without a BOM', Buffer.from(TASK, 'utf16le')],
  ['as big-endian UTF-16 without a BOM', Buffer.from(TASK, 'utf16le').swap16()],
  ['as Windows-1252', Buffer.from(TASK.replace('’', '\x92'), 'latin1')],
  ['with tabs', TASK.replace('  ', '\t')],
  ['with no-break spaces', TASK.replace('  usd: ', '\u00a0\u00a0usd:\u00a0')],
  ['with curly quotes', 'folder: ‘scans’\nprompt: “Add up René’s.”\nlimits: {usd: “$2”}'],
  ['with empty keys', `${TASK}  steps:\npermissions:\nmodel:\n`],
  ['between markers', `---\n${TASK}---\n`],
  ['with a comment set apart', TASK.replace('s.\n', 's.   # all of them\n')],
  ['as JSON', '{\n\t"folder": "scans",\n\t"prompt": "Add up René’s.",\n\t"limits": {"usd":2.0},\n}'],
  ['in a Markdown fence', `\`\`\`yaml\n${TASK}\`\`\`\n`],
  [
    'as JSON with a comment',
    '// nightly\n{"folder": "scans", "prompt": "Add up René’s.", "limits": {"usd": 2}}',
  ],
  ['with a quoted version', `version: "1"\n${TASK}`],
])('a task saved %s is read', (_how, content) => {
  const { file, at } = saved(content)
  expect(loadTask(file)).toMatchObject({
    name: 'night',
    folder: at('scans'),
    prompt: 'Add up René’s.',
    limits: { usd: 2, time: '2h' },
  })
})

test.each([
  ['scans\\new', 'scans/new'],
  ['"scans\\new"', 'scans/new'],
  ['".\\scans\\new"', 'scans/new'],
  ['"scans\\\\new"', 'scans/new'],
  ['007', '007'],
  ['~/scans', 'scans'],
  ['~', '.'],
])('folder: %s', (written, found) => {
  const { file, at, root } = saved(`folder: ${written}\nprompt: x\nmodel: script:replies.json`)
  vi.stubEnv('HOME', root)
  onTestFinished(() => void vi.unstubAllEnvs())
  expect(loadTask(file)).toMatchObject({ folder: at(found), model: `script:${at('replies.json')}` })
})

test.each([
  ['|\n  Fix #12.\n  note: “this”\n  \tindented', 'Fix #12.\nnote: “this”\n\tindented\n'],
  ['“Note: fix #12”', 'Note: fix #12'],
  ['“a” and “b”', '“a” and “b”'],
  ['"one\\ntwo"', 'one\ntwo'],
])('prompt: %j', (written, prompt) => {
  expect(loadTask(saved(`folder: scans\nprompt: ${written}\n`).file).prompt).toBe(prompt)
})

const bomb = Array.from({ length: 9 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join('\n')

test.each([
  [`${BASE}limts:`, /night\.yaml, line 3: limts .*did you mean limits\?/],
  [`${BASE}limits:\n  step: 1`, /line 4: limits\.step .*did you mean steps\?/],
  [`${BASE}usd: 1`, /line 3: usd .*limits\.usd/],
  [`${BASE}limits:\n  usd: -1`, /line 4: limits\.usd must be more than 0/],
  [`${BASE}limits:\n  usd: .inf`, /line 4: limits\.usd must be an amount/],
  [`${BASE}limits:\n  usd: 1,500`, /line 4: .*could mean/],
  [`${BASE}limits:\n  tokens: 20.000`, /line 4: limits\.tokens/],
  [`${BASE}limits:\n  time: 90`, /line 4: .*unit/],
  [`${BASE}limits: {usd: 1,50}`, /line 3: .*"50" with no value/],
  [`${BASE}limits: 5`, /line 3: limits must be a section/],
  [`${BASE}prompt: again`, /line 3: .*prompt a second time/],
  [`${BASE}---\n${BASE}`, /line 3: .*second document/],
  [`${BASE}model: script:none.json`, /line 3: model .*none\.json.*does not exist/],
  [`${BASE}__proto__: {a: 1}`, /line 3: __proto__ is not a known key/],
  ['folder: scans\nprompt: Fix issue #12 today', /line 2: .*drop the rest of prompt/],
  ['folder: scans\nprompt: Note: this', /line 2: .*single quotes/],
  ['folder: scans\nprompt: *.jpg', /line 2: .*single quotes/],
  ['folder: scans\nprompt: &c is short for etc', /line 2: .*single quotes/],
  ['folder:scans\nprompt: x', /line 1: .*space after the colon/],
  ['folder: nowhere\nprompt: x', /line 1: folder .*nowhere.*does not exist/],
  ['folder: night.yaml\nprompt: x', /must name a folder/],
  ['folder: "C:\\Users\\me"\nprompt: x', /C:\\Users\\me, which is a Windows path/],
  ['', /folder is required[^]*prompt is required/],
  ['{\\rtf1 folder}', /not plain text/],
  [`a0: &a0 x\n${bomb}`, /aliases/],
  ['a: &a [*a]', /aliases/],
  ['['.repeat(100_000), /nested/],
  [Array.from({ length: 1200 }, (_, n) => `${' '.repeat(n)}a:`).join('\n'), /nested/],
  ['#'.repeat(1_000_001), /over 1 MB/],
])('bad task %# is refused with its line and cause', (content, message) => {
  const { file } = saved(content)
  expect(() => loadTask(file)).toThrow(Refusal)
  expect(() => loadTask(file)).toThrow(message)
})

test('a wrong draft can be read, and its problems come by key', () => {
  const { file } = saved(`${BASE}limits: {usd: lots}`)
  expect(checkDraft(readTaskDraft(file), file)).toEqual({
    problems: [{ key: 'limits.usd', message: expect.stringContaining('lots') }],
  })
  fs.rmSync(file)
  expect(() => readTaskDraft(file)).toThrow(/no such file/)
})
