import fs from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { homeFolder } from '../../src/main/config/home.ts'
import { changeSettings, loadSettings } from '../../src/main/config/settings-file.ts'
import { readTaskDraft } from '../../src/main/tasks/task-file.ts'
import { updateYamlFile } from '../../src/main/config/yaml-file.ts'
import { folderWith } from '../workspace/folder.ts'

const wide = (text: string) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')

test('an update keeps comments, order, encoding and line ends', async () => {
  const before =
    '# Nightly\nprompt: Add up.  # why\nfolder: 007 # here\neffort: low\nlimits:\n  # cap\n  usd: 5 # dollars\n'
  const folder = folderWith({ 't.yaml': wide(before) })
  const draft = { folder: '007', limits: { usd: 7, steps: 3 }, prompt: 'Add up.' }
  await updateYamlFile(folder.at('t.yaml'), draft)
  expect(folder.bytes('t.yaml')).toEqual(
    wide(
      "# Nightly\nprompt: 'Add up.' # why\nfolder: '007' # here\nlimits:\n  # cap\n  usd: 7 # dollars\n  steps: 3\n",
    ),
  )
  expect(readTaskDraft(folder.at('t.yaml'))).toEqual(draft)
})

test('an update is refused if it would lose a byte that does not decode', async () => {
  const before = Buffer.concat([
    Buffer.from(`prompt: Add up.\n# ${'名前'.repeat(20)} `),
    Buffer.of(0xff, 0x0a),
  ])
  const folder = folderWith({ 't.yaml': before })
  await expect(updateYamlFile(folder.at('t.yaml'), { prompt: 'Count.' })).rejects.toThrow(
    /bytes that are not valid/,
  )
  expect(folder.bytes('t.yaml')).toEqual(before)
})

test.each([
  'Fix #12',
  'a: b',
  '“quoted”',
  'one\n\ttwo\n',
  '\u00a0x\n\u00a0y',
  'C:\\new\\',
  'C:\\new\n',
  '.\\a "b"',
  '20.000',
  '~',
  '[ '.repeat(70),
])('%j is read back as it was saved', async (text) => {
  const folder = folderWith()
  for (const name of ['new/t.yaml', 't.json']) {
    await updateYamlFile(folder.at(name), { name: text, prompt: text })
    expect(readTaskDraft(folder.at(name))).toEqual({ name: text, prompt: text })
  }
})

test('JSON stays JSON, and an alias keeps its value when its anchor changes', async () => {
  const folder = folderWith({ 't.json': '{\n\t"b": 1,\n\t"a": 1\n}', 't.yaml': 'a: &x [1]\nb: *x\n' })
  await updateYamlFile(folder.at('t.json'), { a: 2, b: 1 })
  await updateYamlFile(folder.at('t.yaml'), { a: [2], b: [1] })
  expect(folder.text('t.json')).toBe('{\n\t"b": 1,\n\t"a": 2\n}\n')
  expect(readTaskDraft(folder.at('t.yaml'))).toEqual({ a: [2], b: [1] })
})

test('settings default when missing or empty, and bad ones are never saved', async () => {
  const { root, at, text } = folderWith()
  expect(loadSettings(root).prices).toEqual({})
  fs.writeFileSync(at('settings.yaml'), '# mine\n')
  expect(loadSettings(root).prices).toEqual({})
  await changeSettings(root, () => ({ prices: { 'local-3.5': { input: '$1', output: 2 } } }))
  await expect(changeSettings(root, () => ({ endpoint: 'ftp://x' }))).rejects.toThrow(
    /endpoint must be an http/,
  )
  expect(loadSettings(root).prices).toEqual({ 'local-3.5': { input: 1, output: 2 } })
  expect(text('settings.yaml')).toContain('# mine')
})

test('the home folder is made for its owner only', () => {
  const { at } = folderWith({ file: '' })
  onTestFinished(() => void vi.unstubAllEnvs())
  vi.stubEnv('NIGHTDESK_HOME', at('a/home'))
  expect(fs.statSync(homeFolder()).mode & 0o777).toBe(0o700)
  vi.stubEnv('NIGHTDESK_HOME', at('file'))
  expect(homeFolder).toThrow(/NIGHTDESK_HOME/)
})

const LISTED = `protect:
  # about first
  - first/** # beside first
  # about second
  - second/** # beside second
  # about third
  - third/** # beside third
`
const entry = (name, path = `${name}/**`) => `  # about ${name}\n  - ${path} # beside ${name}\n`

test.each([
  ['reordered', ['third/**', 'first/**', 'second/**'], entry('third') + entry('first') + entry('second')],
  [
    'added to',
    ['new', 'first/**', 'second/**', 'third/**'],
    `  - new\n${entry('first')}${entry('second')}${entry('third')}`,
  ],
  ['edited', ['first/**', 'x', 'third/**'], entry('first') + entry('second', 'x') + entry('third')],
  [
    'shortened and edited at once',
    ['second/*.txt', 'third/**'],
    `${entry('second', 'second/*.txt')}${entry('third')}\n# Comments on entries that were removed:\n# about first\n# beside first\n`,
  ],
])('each comment stays with its entry when a list is %s', async (_, protect, expected) => {
  const folder = folderWith({ 't.yaml': LISTED })
  await updateYamlFile(folder.at('t.yaml'), { protect })
  expect(folder.text('t.yaml')).toBe(`protect:\n${expected}`)
})

test.each([
  [
    'a lone entry gains another',
    'done_when:\n  # the suite\n  command: npm test # slow\n',
    { done_when: [{ command: 'npm t' }, { files: 'a' }] },
    'done_when:\n  - # the suite\n    command: npm t # slow\n  - files: a\n',
  ],
  [
    'a key is respelt',
    '# cap\nstesp: 5 # few\nusd: 1\n',
    { usd: 1, steps: 5 },
    '# cap\nsteps: 5 # few\nusd: 1\n',
  ],
  [
    'a list has its own',
    'a: # all\n  # x\n  - x\n  - y\n',
    { a: ['y', 'x'] },
    'a:\n  # all\n  - y\n  # x\n  - x\n',
  ],
  ['a value is an alias', 'a: &x 1\nb: *x # same\n', { a: 2, b: 1 }, 'a: 2\nb: 1 # same\n'],
])('comments stay where %s', async (_, before, draft, after) => {
  const folder = folderWith({ 't.yaml': before })
  await updateYamlFile(folder.at('t.yaml'), draft)
  expect(folder.text('t.yaml')).toBe(after)
})

test('a file that is saved by something else in mid-save is left as that saved it', async () => {
  const folder = folderWith({ 't.yaml': 'a: 1\n' })
  const saving = updateYamlFile(folder.at('t.yaml'), { a: 2 })
  fs.writeFileSync(folder.at('t.yaml'), 'a: 3\n')
  await expect(saving).rejects.toThrow(/not replaced/)
  expect(folder.text('t.yaml')).toBe('a: 3\n')
})
