import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { forkRun } from '../../src/main/runs/fork.ts'
import { applyRun } from '../../src/main/runs/apply.ts'
import { undoRun } from '../../src/main/runs/restore.ts'
import { workFolderOf } from '../../src/shared/log/selectors.ts'
import { call, say } from '../support/scene.ts'
import { freeScene, put, sh, stagedFor, treeOf } from './trees.ts'

const RUNS = {
  seed: Number(process.env.UNDO_SEED ?? 4),
  numRuns: Number(process.env.UNDO_RUNS ?? 8),
  endOnFailure: true,
}

const SET_UP = String.raw`
  mkdir -p d/e empty locked; printf 'a\r\n' > a; printf '\000\377' > d/a; echo twin > b; echo twin > d/e/b
  echo kept > locked/a; chmod 444 locked/a; chmod 555 locked; chmod 750 b; ln -s d link; ln -s nowhere broken
  echo latin > "$(printf 'caf\351')"; : > A; head -c 1100000 /dev/zero > big`

const plainName = fc.constantFrom(
  'a',
  'A',
  'b',
  'd',
  'd/a',
  'd/e',
  'd/e/b',
  'a/a',
  'empty',
  'empty/x',
  'locked',
  'locked/a',
  'locked/new',
  'link',
  'broken',
  'big',
  'caf\u00e9',
  'cafe\u0301',
  '-odd *name\\',
  'two\nlines',
  'd.txt',
  '__proto__/x',
)
const word = fc.oneof(
  { weight: 6, arbitrary: plainName.map((name) => `'./${name}'`) },
  {
    weight: 1,
    arbitrary: fc.constantFrom(String.raw`"$(printf 'caf\351')"`, String.raw`"$(printf 'd/\377\376')"`),
  },
)
const content = fc.constantFrom('', 'one', 'two', 'twin\n')
const command = fc.tuple(word, word, content, fc.constantFrom('700', '755', '555', '500'), fc.nat(12)).map(
  ([a, b, text, mode, pick]) =>
    [
      `printf '${text}' > ${a}`,
      `printf x >> ${a}`,
      `chmod -R u+w ${a}; rm -rf ${a}`,
      `mv ${a} ${b}`,
      `mv ${a} swap && mv ${b} ${a} && mv swap ${b}`,
      `cp -RP ${a} ${b}`,
      `mkdir -p ${a}`,
      `rm -rf ${a}; mkdir ${a} && printf '${text}' > ${a}/a`,
      `rm -rf ${a}; printf '${text}' > ${a}`,
      `rm -rf ${a}; ln -s ${b} ${a}`,
      `chmod ${mode} ${a}`,
      `ln ${a} ${b}`,
      // The same size and the same time, which a scan must not take for the same content.
      `test -f ${a} && cp -p ${a} swap && tr a-z b-za < swap > ${a}; touch -c -r swap ${a}; rm -f swap`,
    ][pick],
)
const oneCall = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .array(command, { minLength: 1, maxLength: 4 })
      .map((parts) => sh(`${parts.join('; ')}; true`)),
  },
  fc.tuple(plainName, content).map(([name, text]) => put(name, text)),
  fc.tuple(plainName, plainName).map(([from, to]) => call('move_file', { from, to })),
  plainName.map((name) => call('delete_file', { path: name })),
  fc.constant(call('edit_file', { path: 'a', old: 'a', new: 'é' })),
)
const step = fc
  .array(oneCall, { minLength: 1, maxLength: 2 })
  .map((replies) => ({ calls: replies.flatMap(({ calls }) => calls) }))
const steps = fc.array(step, { minLength: 3, maxLength: 7 })
const picks = fc.array(fc.nat(), { minLength: 4, maxLength: 4 })

/** Runs the steps. `trees[n]` is the folder that the run worked in, as it was after step n. */
async function play(replies, task = {}) {
  const trees = []
  const look = () => treeOf(workFolderOf(live.journal.state))
  let hasEnded = false
  const s = await freeScene({
    setUp: SET_UP,
    task,
    script({ n }) {
      if (hasEnded) return say()
      trees[n - 1] = look()
      return replies[n - 1] ?? say()
    },
  })
  const original = s.tree()
  const live = await s.start()
  const summary = await live.done
  hasEnded = true
  expect(summary.reason, summary.detail).not.toBe('error')
  trees[summary.steps] = look()
  expect(trees[0]).toEqual(original)
  return { s, run: live.id, trees }
}

test('undo to any step, back or forward, gives exactly the tree of that step', async () => {
  await fc.assert(
    fc.asyncProperty(steps, picks, async (replies, wanted) => {
      const { s, run, trees } = await play(replies)
      for (const toStep of [0, trees.length - 1, ...wanted.map((n) => n % trees.length), 0]) {
        const before = s.tree()
        const { binding } = await undoRun(s.host, run, { toStep, dryRun: true })
        expect(s.tree()).toEqual(before)
        expect((await undoRun(s.host, run, { toStep, binding })).conflicts).toEqual([])
        expect(s.tree(), `at step ${toStep}`).toEqual(trees[toStep])
      }
    }),
    RUNS,
  )
})

test('a staged run changes nothing, applying it gives the tree of its copy, and that can be undone', async () => {
  await fc.assert(
    fc.asyncProperty(steps, async (replies) => {
      const { s, run, trees } = await play(replies, stagedFor(replies.length))
      expect(s.tree()).toEqual(trees[0])
      expect((await applyRun(s.host, run, {})).conflicts).toEqual([])
      expect(s.tree()).toEqual(trees.at(-1))
      expect((await undoRun(s.host, run, {})).conflicts).toEqual([])
      expect(s.tree()).toEqual(trees[0])
    }),
    { ...RUNS, seed: RUNS.seed + 1 },
  )
})

test('a fork begins with exactly the tree of its step, and can be undone to the start', async () => {
  await fc.assert(
    fc.asyncProperty(steps, fc.nat(), fc.boolean(), async (replies, wanted, isUndone) => {
      const { s, run, trees } = await play(replies)
      if (isUndone) await undoRun(s.host, run, {})
      const [atStep, folder, before] = [wanted % trees.length, path.join(s.root, 'fork'), s.tree()]
      const fork = await forkRun(s.host, run, { atStep, folder, note: 'Go on.' })
      expect((await fork.done).reason).toBe('answered')
      expect(treeOf(folder)).toEqual(trees[atStep])
      expect((await undoRun(s.host, fork.id, {})).conflicts).toEqual([])
      expect(treeOf(folder)).toEqual(trees[0])
      expect(s.tree()).toEqual(before)
      expect(s.api.rejected).toEqual([])
    }),
    { ...RUNS, seed: RUNS.seed + 2 },
  )
})
