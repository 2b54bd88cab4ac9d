import { describe, expect, test } from 'vitest'
import { SDK_PACKAGE, SDK_VERSION, findSdk, requireSdk } from '../../src/main/guests/sdk/install.ts'
import { aliasesIn, offerFor, translate } from '../../src/main/guests/sdk/mapping.ts'
import { withLoggedResults } from '../../src/main/guests/sdk/results.ts'
import { beginningOf } from '../../src/main/guests/sdk/session.ts'
import { toolsOfferedTo } from '../../src/main/tools/built-in.ts'
import { taskSchema } from '../../src/shared/task/task.ts'
import { say, scene, scratch, write } from '../support/scene.ts'

function offerWith(permissions) {
  const task = taskSchema.parse({ folder: '.', prompt: 'Do it.', permissions })
  return offerFor(task, new Set(toolsOfferedTo(task).map(({ name }) => name)))
}
const everything = offerWith({ allow: ['run_command'] })
const asOurs = (name, input, offer = everything) => translate(offer, { type: 'call', id: 'a', name, input })

describe("the SDK's tools", () => {
  test.for([
    [{}, 'Read Glob Grep Write Edit'],
    [{ ask: ['run_command(npm *)'], deny: ['write_file(a)'] }, 'Read Glob Grep Write Edit Bash'],
    [{ deny: ['read_file(private/**)'] }, 'Read Write Edit'],
    [{ ask: ['list_files(private/**)'] }, 'Read Write Edit'],
    [{ ask: ['*'] }, 'Read Write Edit'],
  ])('with the rules %j, it is offered %s', ([permissions, names]) => {
    expect([...offerWith(permissions).keys()].join(' ')).toBe(names)
  })

  test('all that can change a file is run by our own tool', () => {
    expect(aliasesIn(everything)).toEqual({ Write: 'write_file', Edit: 'edit_file', Bash: 'run_command' })
  })

  test.for([
    ['Read', { file_path: 'a', offset: 0, limit: 5 }, 'read_file', { path: 'a', limit: 5 }],
    ['Glob', { pattern: '**/*.txt', path: 'in' }, 'list_files', { path: 'in', glob: '**/*.txt' }],
    ['Glob', { pattern: '/else/*', path: 'in' }, 'list_files', { path: '/else/', glob: '*' }],
    ['Glob', { pattern: '/A (b) [1]/*/c' }, 'list_files', { path: '/A (b) [1]/', glob: '*/c' }],
    ['Glob', { pattern: '../../*', path: 'in' }, 'list_files', { path: 'in/../../', glob: '*' }],
    ['Grep', { pattern: 'x', '-i': true, '-A': 2 }, 'search_files', { pattern: 'x', ignore_case: true }],
    [
      'Bash',
      { command: 'ls', timeout: 1500, run_in_background: true, dangerouslyDisableSandbox: true },
      'run_command',
      { command: 'ls', timeout: 1.5, background: true },
    ],
    ['Read', { file_path: 'a', pages: '2-4' }, 'read_file', { path: 'a', offset: 2, limit: 3 }],
    [
      'Write',
      { file_path: 'a', content: 'b', append: true },
      'write_file',
      { path: 'a', content: 'b', append: true },
    ],
    ['Write', 'no object', 'write_file', {}],
  ])('%s %j is logged as ours, with the original beside it', ([name, input, ours, mapped]) => {
    expect(asOurs(name, input)).toEqual({
      type: 'call',
      id: 'a',
      name: ours,
      input: mapped,
      native: { name, input },
    })
  })

  test.for(['WebFetch', 'Agent', 'Bash', 'constructor', 'record_item'])('%s keeps its name', (name) => {
    expect(asOurs(name, { a: 1 }, offerWith({}))).toEqual({ type: 'call', id: 'a', name, input: { a: 1 } })
  })

  test('our tools take what is mapped, under our rules', async () => {
    const calls = [
      ['Write', { file_path: 'new.txt', content: 'one  \n' }],
      ['Edit', { file_path: 'a.txt', old_string: 'x', new_string: '', replace_all: true }],
      ['Read', { file_path: 'a.txt', offset: 2, limit: 1 }],
      ['Glob', { pattern: '*.txt' }],
      ['Grep', { pattern: 'ONE', '-i': true }],
      ['Write', { file_path: 'kept.txt', content: '' }],
      ['Glob', { pattern: '../*' }],
    ].map(([name, input]) => asOurs(name, input))
    const s = await scene({
      files: { 'a.txt': 'x\r\nxy\r\n', 'kept.txt': 'kept' },
      task: { protect: ['kept.txt'] },
      script: [{ calls: calls.map(({ name, input }) => [name, input]) }, say()],
    })
    await s.run()
    expect(s.resultsOf(1).map(({ isError }) => isError)).toEqual([...Array(5).fill(false), true, true])
    expect(['new.txt', 'a.txt', 'kept.txt'].map(s.read)).toEqual(['one  \n', '\r\ny\r\n', 'kept'])
  })
})

describe('its session', () => {
  const text = (words) => ({ type: 'text', text: words })
  const target = {
    provider: 'p',
    api: 'anthropic',
    model: 'claude-sonnet-5-6',
    readPicture: (hash) => Buffer.from(hash),
  }
  const begin = (messages) => beginningOf(messages, '/job', target)
  const opening = { role: 'user', content: [text('Do it.'), text('Soon.')] }

  test('is empty before the first reply', () => {
    expect(begin([opening])).toEqual({ history: '', prompt: 'Do it.\nSoon.' })
  })

  test("has the model's own calls and the logged results, and no thinking", () => {
    const picture = { type: 'picture', hash: 'abc', mediaType: 'image/png', bytes: 3 }
    const { history, prompt } = begin([
      opening,
      {
        role: 'assistant',

        content: [{ type: 'thinking', text: 'Hm.' }, asOurs('Read', { file_path: 'a' })],
      },
      { role: 'user', content: [{ type: 'result', callId: 'a', content: [picture] }, text('A note.')] },
    ])
    const entries = history
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))
    expect(entries.map(({ parentUuid }) => parentUuid)).toEqual([null, entries[0].uuid, entries[1].uuid])
    expect(entries.slice(1).map(({ message }) => message.content)).toMatchObject([
      [{ type: 'tool_use', name: 'Read', input: { file_path: 'a' } }],
      [{ tool_use_id: 'a', content: [{ source: { data: btoa('abc') } }] }],
    ])
    expect(prompt).toBe('A note.')
  })

  test("a request goes out with the log's results, or not at all", () => {
    const result = (callId, words, isError) => ({ type: 'result', callId, content: [text(words)], isError })
    const logged = [{ role: 'user', content: [result('a', 'one\n7\ttwo'), result('b', 'Failed', true)] }]
    const own = (id, content, more) => ({ type: 'tool_result', tool_use_id: id, content, ...more })
    const mark = { cache_control: { type: 'ephemeral' } }
    const numbered = '1\tone\n2\t7\ttwo'
    const sent = (...content) => withLoggedResults({ messages: [{ role: 'user', content }] }, logged, target)
    expect(sent(own('b', 'A secret'), own('a', numbered, mark), text('A note.')).messages[0].content).toEqual(
      [own('a', [text(numbered)]), own('b', [text('Failed')], { is_error: true, ...mark }), text('A note.')],
    )
    expect(sent(own('a', ''))).toBeUndefined()
    expect(sent(own('a', ''), own('b', ''), own('c', ''))).toBeUndefined()
    expect(sent(text('Nothing'))).toBeUndefined()
  })
})

describe('its install', () => {
  const program = `node_modules/${SDK_PACKAGE}-${process.platform}-${process.arch}/claude`
  function installed(version, more = { [program]: '' }) {
    const root = scratch()
    const own = `node_modules/${SDK_PACKAGE}`
    write(root, { [`${own}/package.json`]: JSON.stringify({ version }), [`${own}/index.js`]: '', ...more })
    return root
  }

  test('a clone and a global install are each told their own command', () => {
    const root = scratch()
    expect(() => requireSdk(root)).toThrow(`npm install --no-save ${SDK_PACKAGE}@${SDK_VERSION}\` in ${root}`)
    expect(() => requireSdk(`${root}/node_modules/nightdesk`)).toThrow(`npm install --global ${SDK_PACKAGE}@`)
  })

  test('it is found in a clone, and beside a global install', () => {
    const root = installed('0.3.1000')
    for (const from of [root, `${root}/node_modules/nightdesk`])
      expect(findSdk(from)).toMatchObject({ version: '0.3.1000', program: `${root}/${program}` })
  })

  test.for(['0.3.9', '0.4.400', 'next'])('version %s is refused', (version) => {
    expect(() => findSdk(installed(version))).toThrow(`cannot use version ${version}`)
  })

  test('one without its program is refused', () => {
    expect(() => findSdk(installed(SDK_VERSION, {}))).toThrow('without its program')
  })
})
