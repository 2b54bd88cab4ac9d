import { expect, test } from 'vitest'
import { commandModeOf, withCommandMode } from '../../src/renderer/new-run/commands.ts'
import { numberOrText, rulingOf, withRule, withValue } from '../../src/renderer/new-run/draft.ts'
import { labelOf } from '../../src/renderer/new-run/form.ts'

test('changing one key keeps its neighbours, and clearing the last removes their map', () => {
  const draft = { later: [1], limits: { stall: '1m' } }
  expect(withValue(draft, 'limits.usd', 2)).toEqual({ later: [1], limits: { stall: '1m', usd: 2 } })
  expect(withValue(draft, 'limits.stall', undefined)).toEqual({ later: [1] })
})

test('a tool moves between lists, and other rules stay as they were written', () => {
  const draft = {
    permissions: { allow: 'read_file', ask: ['edit_file'], deny: ['edit_file', 'delete_file'] },
  }
  expect(rulingOf(draft, 'edit_file')).toBe('deny')
  expect(withRule(draft, 'edit_file', 'ask')).toEqual({
    permissions: { allow: 'read_file', ask: ['edit_file'], deny: ['delete_file'] },
  })
})

test('only a number that reads back as typed is saved as a number', () => {
  expect(['5', '0.5', '5.', '1,000', '2M', ' ', 'Infinity'].map(numberOrText)).toEqual([
    5,
    0.5,
    '5.',
    '1,000',
    '2M',
    ' ',
    'Infinity',
  ])
})

test('turning commands off removes every rule that offers them, and no other', () => {
  const deny = ['run_command(rm *)']
  const draft = {
    permissions: { allow: ['run_command(npm test*)', 'delete_file'], ask: 'run_command(git *)', deny },
  }
  expect(commandModeOf(draft)).toBe('listed')
  expect(withCommandMode(draft, 'off')).toEqual({ permissions: { allow: ['delete_file'], deny } })
  for (const mode of ['off', 'ask', 'allow', 'listed'])
    expect(commandModeOf(withCommandMode(draft, mode))).toBe(mode)
})

test.each([
  ['network.0.url', 'Web service 1, Address'],
  ['permissions.deny.1', 'Deny rule 2'],
  ['mcpServers.files.args.0', 'MCP server files, Argument 1'],
  ['limits.usd', 'Spend, in US dollars'],
  ['limits.stall', 'limits.stall'],
])('a problem at %s is named "%s"', (key, label) => {
  expect(labelOf(key)).toBe(label)
})
