import fs from 'node:fs'
import { expect, test } from 'vitest'
import { loadJsonSchema } from '../../src/main/config/json-schema.ts'
import { parseCommand } from '../../src/main/guards/command-rules.ts'
import { covering, doubtAbout, faultIn, matching } from '../../src/main/guards/glob.ts'
import { permissionsFor } from '../../src/main/tasks/boundary.ts'
import { checkTask } from '../../src/main/tasks/editing.ts'
import { loadTask } from '../../src/main/tasks/task-file.ts'
import { call, say, scene, scratch, write } from '../support/scene.ts'
import { failure, toolsOn } from '../tools/toolbox.ts'

const LONG = 'a'.repeat(200)

test.each([
  ['*.@(pem|key)', ['a.pem', '.b.KEY'], ['a.pem2', 'x/a.pem']],
  ['*.(pem|key)', ['a.pem', 'a.(pem|key)'], ['a.txt']],
  ['@(a|b)?.txt', ['a1.txt'], ['a.txt']],
  ['file?(s).txt', ['file.txt', 'files.txt', 'file1(s).txt'], ['filess.txt']],
  ['+([0-9]).jpg', ['12.jpg'], ['.jpg', '1a.jpg']],
  ['x*(a|bc)', ['x', 'xabca'], ['xb']],
  ['*(copy)*', ['a (copy).txt'], ['a.txt']],
  ['{1..9}', ['1', '9'], ['0', '10']],
  ['{01..12}/*', ['01/a', '12/a'], ['1/a', '13/a']],
  ['{20..0..10}{a..c}', ['0a', '20c'], ['5a', '0d']],
  ['{a..b,c}', ['a..b', 'c'], ['a']],
  ['Accounts [2025]/*.{pdf,csv}', ['Accounts [2025]/a.csv', 'Accounts 2/a.pdf'], ['Accounts 2025/a.csv']],
  ['Accounts [2024-25]/**', ['Accounts [2024-25]/a'], ['Accounts 2/a']],
  ['[Jan-Dec]/[0-9]', ['[Jan-Dec]/1'], ['J/1']],
  ['**/[1-9]/*', ['a/[1-9]/b', '3/b'], ['0/b']],
  ['Accounts \\[2024-25\\]/*', ['Accounts [2024-25]/a'], ['Accounts 2/a']],
  ['[[:digit:]][!a-].b.c', ['1b.b.c'], ['1a.b.c', '1-.b.c', '1b.bxc']],
  ['Done [!]/*', ['Done [!]/a'], ['Done/a']],
  ['Report (final)/*.@(a|b)', ['Report (final)/x.a'], ['Report final/x.a']],
  ['C++(old)/*', ['C++(old)/a'], ['C/a']],
  ['{{slug}}/*', ['{{slug}}/a'], ['a/a']],
  ['[ab]+"c"|$', ['a+"c"|$'], ['aac', '$']],
  ['a+b', ['a+b'], ['aab']],
  ['!(keep).txt', ['keeper.txt', 'a.txt'], ['keep.txt', 'a.md']],
  ['src/!(*.d|*.test).ts', ['src/a.ts'], ['src/a.d.ts', 'src/a.test.ts']],
  ['!notes/*', ['!notes/a'], ['other/a']],
  ['{./a,**/b}', ['a', 'b', 'x/y/b'], ['x/a']],
  ['{a/,b/}', ['a/x', 'b/x/y'], ['ab']],
  ['src/**.js', ['src/a.js', 'src/x/a.js'], ['a.js']],
  ['**/*', ['.env', '.a/.b', 'line\nbreak'], []],
  ['CAFE\u0301/?', ['caf\u00e9/😀', 'cafe\u0301/e\u0301'], ['cafe/a']],
  ['*a*a*a*a*a*a*a*a*a*a*b', [`${LONG}b`], [LONG]],
  ['+(+(a)|aa)b', [`${LONG}b`], [LONG]],
])('%s matches %j', (glob, wanted, unwanted) => {
  expect([faultIn(glob), [...wanted, ...unwanted].filter(matching([glob]))]).toEqual([undefined, wanted])
})

test('a negation covers what is in the other folders', () => {
  expect(['out', 'out/a', 'outer/a', 'in/a/b'].filter(covering(['!(out)/**']))).toEqual(['outer/a', 'in/a/b'])
})

test.each([
  ['!*.jpg', /does not negate/],
  ['{1..99999999999}', /1,000 values/],
  ['{1..600}{1..600}', /1,000 values/],
  ['!(a)/!(b)', /after another/],
  ['*.@(a|b', /not closed/],
])("%s is usable but doubted in a task, and refused as a model's", async (glob, cause) => {
  expect([faultIn(glob), doubtAbout(glob)]).toEqual([undefined, expect.stringMatching(cause)])
  await expect(toolsOn({}).call('list_files', { glob })).rejects.toMatchObject(failure(cause))
})

function taskIn(folder, files, rest) {
  const root = scratch()
  const draft = { folder: `${root}/${folder}`, prompt: 'Go.', ...rest(`${root}/${folder}`) }
  write(draft.folder, files)
  write(root, { 'task.json': JSON.stringify(draft), 'home/empty': '' })
  const [file, home] = [`${root}/task.json`, `${root}/home`]
  return { draft, file, home, permissions: () => permissionsFor(loadTask(file), file, home) }
}

test('brackets in the names of the folder and of links do not get round a rule', () => {
  const { draft, permissions } = taskIn('Books [2025]', { 'pay/a': '', 'real/a': '' }, (folder) => ({
    protect: [`${folder}/pay/**`, 'C++(old)/**', './@(x|y)//*.csv'],
  }))
  fs.symlinkSync('real', `${draft.folder}/C++(old)`)
  expect(['pay/a', 'real/a', 'x/a.csv', 'a'].map(permissions().isReadOnly)).toEqual([true, true, true, false])
})

test('patterns that keep nothing safe are warned of', async () => {
  const { draft, file } = taskIn('in', { 'Accounts [2025]/a': '', 'node_modules/x/a': '' }, () => ({
    protect: ['Accounts [2025]/**', 'node_modules/x/*', 'orignals/**'],
    permissions: { deny: ['write_file(!out/**)', 'read_file(/secrets/**)', 'run_command(! *)'] },
    done_when: { files: 'out/*' },
  }))
  expect((await checkTask((await scene()).host, draft, file)).briefing?.warnings).toEqual([
    expect.stringMatching(/!out\/\*\* .*does not negate/),
    expect.stringMatching(/\/secrets\/\*\* is outside/),
    `The protect pattern orignals/** matches no file in ${draft.folder}.`,
  ])
})

test('a renamed_to that backtracks on an item stops the start', async () => {
  const s = await scene({
    files: { [`${LONG}!`]: '' },
    task: { items: { files: '*', renamed_to: '^(a+)+$' } },
  })
  await expect(s.run()).rejects.toThrow(/renamed_to takes over 1.* to try on a+!/)
})

test('a new name on which renamed_to backtracks does not match, and the model is told why', async () => {
  const s = await scene({
    files: { b: '' },
    task: { items: { files: '*', renamed_to: '^(?!b)(a+)+$' } },
    script: [
      call('move_file', { from: 'b', to: `${LONG}!` }),
      say(),
      call('move_file', { from: `${LONG}!`, to: 'aa' }),
      say(),
    ],
  })
  expect(await s.run()).toMatchObject({ reason: 'verified' })
  expect(s.api.turns[2].raw).toContain('renamed_to takes over')
})

test('a schema pattern may look around, and is stopped if it backtracks', () => {
  const root = scratch()
  write(root, {
    's.json': JSON.stringify({ patternProperties: { '^(?!b)(a+)+$': { pattern: '^(.)\\1$' } } }),
  })
  const check = loadJsonSchema(`${root}/s.json`)
  expect(check({ [`${LONG}!`]: '' })).toMatch(/takes over 3/)
  expect([check({ a: 'xx' }), check({}, [{ a: 'xy' }])]).toEqual([
    undefined,
    expect.stringMatching(/pattern/),
  ])
})

const nested = (open, close, depth) => `echo ${open.repeat(depth)}git push${close.repeat(depth)}`

test('a command that nests too deep is denied, wherever the nesting is', () => {
  const rules = taskIn('in', { a: '' }, () => ({ permissions: { allow: 'run_command' } })).permissions()
  for (const command of [
    nested('"$(', ')"', 17),
    nested('"$(', '', 30_000),
    nested('<(', ')', 30_000),
    `sh -c '${nested('${a:-', '}', 20)}'`,
  ]) {
    expect(rules.judge('run_command', { kind: 'command', command })).toEqual({
      ruling: 'deny',
      why: expect.stringContaining('over 16 deep'),
    })
  }
  expect(parseCommand(nested('"$(', ')"', 15)).parts.at(-1)?.words).toEqual(['git', 'push'])
})
