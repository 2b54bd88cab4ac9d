import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { explainFailure } from '../../src/main/api/client.ts'
import { API } from '../../src/shared/api/api.ts'
import { call, say, scene } from '../support/scene.ts'

const RAW =
  /\bE[A-Z2]{3,}\b|ERR_|✖|"code":|Invalid (input|option|key|string)|Too (big|small):|Unrecognized|The argument|Cannot read prop|is not a function/
const METHODS = Object.entries(API).map(([name, { input }]) => [name, Object.keys(input.shape)] as const)

/** All that a person could be shown: the answer, or why there is none. */
const saidBy = (calling) => calling.then((value) => JSON.stringify(value), explainFailure)

test('every method refuses bad input in plain words', async () => {
  const s = await scene()
  const said: string[] = []
  // The stray key sees to it that no method is carried out.
  for (const [name, keys] of METHODS)
    for (const bad of [undefined, null, '', -1.5, 0, 1e99, [], [{}], {}, 'x'.repeat(20_000)])
      said.push(
        await saidBy(s.call(name, { stray: 1, ...Object.fromEntries(keys.map((key) => [key, bad])) })),
      )
  expect(said.filter((words) => RAW.test(words) || words.length > 1000 || !words.endsWith('.'))).toEqual([])
  expect(await saidBy(s.call('events', { run: 'a', after: -1 }))).toBe('"after" must be at least 0.')
})

test('every method that takes a path says in plain words what is wrong with it', async () => {
  const script = [call('write_file', { path: 'b.txt', content: 'two' }), say()]
  const s = await scene({ files: { 'a.txt': 'one' }, script })
  const { run } = await s.run()
  const at = (name) => path.join(s.root, name)
  fs.symlinkSync('loop.yaml', at('loop.yaml'))
  fs.symlinkSync('nowhere/at/all', at('dangling.yaml'))
  fs.mkdirSync(at('folder.yaml/inner'), { recursive: true })
  fs.mkdirSync(at('locked'), 0)
  const names = [
    'missing/t.yaml',
    'task.json/t.yaml',
    'loop.yaml',
    'loop.yaml/t.yaml',
    'dangling.yaml',
    'folder.yaml',
  ]
  const paths = [...names, 'locked/t.yaml', `${'n'.repeat(300)}.yaml`, 'a\0b.yaml'].map(at)
  const draft = { folder: s.folder, prompt: 'Do it.', price: { input: 1, output: 1 } }
  const usual = {
    run,
    draft,
    path: s.taskFile,
    folder: s.folder,
    task: 'task',
    text: 'A note.',
    items: [],
    atStep: 0,
    hash: 'a',
  }

  const raw: string[] = []
  // What may create its path comes last, so that the others find it missing.
  const creates = (name) => Number(['saveTask', 'fork', 'saveAsEval'].includes(name))
  for (const [name, keys] of METHODS.toSorted(([a], [b]) => creates(a) - creates(b))) {
    const input = Object.fromEntries(keys.flatMap((key) => (key in usual ? [[key, usual[key]]] : [])))
    for (const bad of paths) {
      const spoilt = {
        path: bad,
        folder: bad,
        file: bad,
        task: bad,
        paths: [bad],
        items: [bad],
        draft: { ...draft, folder: bad },
      }
      for (const key of keys.filter((one) => one in spoilt && !/Settings|Provider/.test(name))) {
        const said = await saidBy(s.call(name, { ...input, [key]: spoilt[key] }))
        if (RAW.test(said)) raw.push(`${name} ${key}: ${said.slice(0, 200)}`)
      }
    }
  }
  fs.chmodSync(at('locked'), 0o700)
  expect(raw).toEqual([])
  expect(await saidBy(s.call('browse', { path: s.taskFile }))).toBe(
    `Cannot use ${s.taskFile}: a part of the path is a file, not a folder.`,
  )
})
