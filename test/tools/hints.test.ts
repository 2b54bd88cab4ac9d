import { expect, test } from 'vitest'
import { call, scene } from '../support/scene.ts'
import { failure, toolsOn } from './toolbox.ts'

test.each([
  ['Docs/Readme.md', 'docs/README.md', 'case'],
  ['Rene\u0301.txt', 'rené.txt', 'how accents are stored and case'],
  ['at 9\u202fAM.png', 'at 9 AM.png', 'a no-break or other special space (U+202F)'],
  ['Bob’s – list', "Bob's - list", 'a curly apostrophe (U+2019) and a long dash (U+2013)'],
])('%s is offered for %s', async (real, path, difference) => {
  await expect(toolsOn({ [real]: '' }).read(path)).rejects.toThrow(
    `Did you mean ${real}? It differs in ${difference}.`,
  )
})

test.each([
  ['read_file', { path: 'a.txt' }],
  ['list_files', { path: 'a.txt' }],
  ['search_files', { path: 'a.txt', pattern: 'x' }],
  ['edit_file', { path: 'a.txt', old: 'x', new: 'y' }],
  ['copy_file', { from: 'a.txt', to: 'b' }],
  ['move_file', { from: 'a.txt', to: 'b' }],
  ['delete_file', { path: 'a.txt' }],
])('%s names the same file in another folder', async (tool, input) => {
  await expect(
    toolsOn({ 'may/a.txt': 'x', 'node_modules/a.txt': '' }).call(tool, input),
  ).rejects.toMatchObject(failure(/no such file or folder\. Did you mean may\/a\.txt\?$/))
})

test.each([
  ['\tif (a) {\r\n\t\tgo() ', '  if (a) {\n    go()', 'indentation or spacing'],
  ['Total: 5', 'total', 'case'],
  [
    '5\u00a0kg of “rope”',
    '5 kg of "rope"',
    'a no-break or other special space (U+00A0) and a curly quote (U+201C, U+201D)',
  ],
])('an edit is shown %j for %j, and is not made', async (real, old, difference) => {
  const before = `İ\n\n${real}\nlast`
  const box = toolsOn({ a: before })
  await expect(box.call('edit_file', { path: 'a', old, new: 'x' })).rejects.toMatchObject({
    message: `old is not in a. Did you mean line 3? It differs in ${difference}. Copy old from this:\n${real.replace('\r', '')}`,
  })
  expect(box.text('a')).toBe(before)
})

test.each([
  ['read_file(private/**)', call('read_file', { path: 'wages.txt' })],
  ['list_files(private/**)', call('read_file', { path: 'Private/Wages.txt' })],
  ['list_files', call('read_file', { path: 'wages.txt' })],
  ['read_file', call('edit_file', { path: 'private/wages.txt', old: 'ANN', new: '' })],
  ['read_file(private/**)', call('write_file', { path: 'private/wages.txt', content: '' })],
])('no hint shows what deny: %s keeps back', async (rule, reply) => {
  const s = await scene({
    files: { 'private/wages.txt': 'Ann earns plenty' },
    task: { permissions: { deny: [rule] } },
    script: [reply],
  })
  await s.run()
  expect(s.resultsOf(1)[0].text).toMatch(/no such file|line 1|dropped 1 line/)
  expect(s.resultsOf(1)[0].text).not.toMatch(/mean private|plenty/)
})
