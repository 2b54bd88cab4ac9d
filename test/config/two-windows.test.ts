import fs from 'node:fs'
import { expect, test } from 'vitest'
import { loadSettings } from '../../src/main/config/settings-file.ts'
import { withKeyMoved, withoutKey } from '../../src/renderer/new-run/stray-keys.ts'
import { mergeEdits } from '../../src/shared/task/merge.ts'
import { scene } from '../support/scene.ts'

const PRICE = { input: 1, output: 2 }

test('settings that are saved at once all stay', async () => {
  const s = await scene({ settings: { prices: { old: PRICE, kept: PRICE } } })
  const change = (key, value?) => s.call('changeSettings', { changes: [{ key, value }] })
  const office = { api: 'openai', url: s.api.url }
  await Promise.all([
    change(['prices', 'local-3.5'], PRICE),
    change(['prices', 'old']),
    change(['notify', 'after_steps'], 9),
    ...['one', 'two'].map((name) => s.call('saveProvider', { name, draft: office, base: null })),
  ])
  await s.call('saveProvider', { name: 'one', draft: { ...office, window: 9000 }, base: office })
  await s.call('saveProvider', { name: 'one', draft: { ...office, api: 'responses' }, base: office })
  await expect(s.call('saveProvider', { name: 'one', draft: office, base: null })).rejects.toThrow(
    /elsewhere/,
  )
  const { prices, providers, notify } = loadSettings(s.home)
  expect(Object.keys(prices)).toEqual(['kept', 'local-3.5'])
  expect(providers).toEqual({ one: { ...office, api: 'responses', window: 9000 }, two: office })
  expect(notify.after_steps).toBe(9)
})

test('a task is never saved over another job, or over a file that has changed', async () => {
  const s = await scene()
  const { draft: base } = await s.call('readTask', { path: s.taskFile })
  const drafts = ['One.', 'Two.'].map((prompt) => ({ ...base, folder: s.folder, name: 'same', prompt }))
  const saved = await Promise.all(drafts.map((draft) => s.call('saveTask', { draft })))
  expect(await Promise.all(saved.map(async (file) => (await s.call('readTask', file)).draft))).toEqual(drafts)

  await s.call('saveTask', { path: s.taskFile, draft: drafts[0], base })
  await expect(s.call('saveTask', { path: s.taskFile, draft: drafts[1], base })).rejects.toThrow(
    /has changed/,
  )
  expect(fs.readFileSync(s.taskFile, 'utf8')).toContain('One.')
})

test('two sets of edits are both kept, and a key that both changed is named', () => {
  const base = { a: 1, b: 1, limits: { usd: 1 } }
  expect(
    mergeEdits(base, { b: 1, limits: { usd: 2 } }, { a: 1, b: 2, limits: { usd: 3, steps: 4 } }),
  ).toEqual({
    merged: { b: 2, limits: { usd: 2, steps: 4 } },
    clashes: ['limits.usd'],
  })
})

test.each([
  [{ scheduel: '0 2 * * *' }, { schedule: '0 2 * * *' }],
  [{ usd: 2 }, { limits: { usd: 2 } }],
  [{ limits: { usd: 2, effort: 'low' } }, { limits: { usd: 2 }, effort: 'low' }],
  [{ done_when: { fils: 'a' } }, { done_when: { files: 'a' } }],
  [{ done_when: [null, { files: 'a', cuont: 1 }] }, { done_when: [null, { files: 'a', count: 1 }] }],
  [{ limits: { usd: 1, uds: 2 } }, { limits: { usd: 1 } }],
  [{ 'limits.x.y': 1 }, undefined],
  [
    { items: { files: '*', fields: { a: 'text' }, table: 't.csv', second_reader: { modle: 'm' } } },
    undefined,
  ],
  [{ agent: { comand: 'x' } }, { agent: { command: 'x' } }],
  [{ agent: { command: 'x', colour: 1 } }, undefined],
  [{ mcpServers: { 'a-b': { command: 'x', arsg: ['y'] } } }, undefined],
  [{ network: [{ url: 'http://127.0.0.1/', haeders: {} }] }, undefined],
  [{ price: { input: 1, output: 1, cache_raed: 1 } }, undefined],
])('the form can mend the stray key in %j', async (keys, mended) => {
  const s = await scene()
  const draft = { folder: s.folder, prompt: 'Do it.', ...keys }
  const { problems } = await s.call('checkTask', { draft })
  expect(problems[0]).toHaveProperty('stray')
  const { path, meant } = problems[0].stray
  const after = (meant && withKeyMoved(draft, path, meant)) ?? withoutKey(draft, path)
  const left = (await s.call('checkTask', { draft: after })).problems
  expect(left.filter(({ stray }) => stray)).toEqual([])
  expect(after).toEqual({ folder: s.folder, prompt: 'Do it.', ...(mended ?? after) })
})
