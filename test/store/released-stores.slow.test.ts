// Each archive was written by one version, with `npm run fixture`, and must work in every later one.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { nightdeskIn } from '../../scripts/store-fixture/stage.ts'
import { verifyChain } from '../../src/main/store/chain.ts'
import { openStore } from '../../src/main/store/store.ts'
import { replay } from '../../src/shared/log/reducer.ts'
import { scratch } from '../support/scene.ts'

const ARCHIVES = fs.globSync('test/fixtures/store-*.tar.gz')

function copyOf(archive) {
  const root = scratch()
  execFileSync('tar', ['-xpzf', archive, '--no-same-owner', '-C', root])
  const expected = JSON.parse(fs.readFileSync(path.join(root, 'expected.json'), 'utf8'))
  const idOf = (name) => expected.runs.find((run) => run.name === name).run
  return { root, expected, idOf, nightdesk: (...args) => nightdeskIn(root, args) }
}

const contentsOf = (folder) =>
  Object.fromEntries(
    fs.readdirSync(folder, { recursive: true }).map((name) => {
      const file = path.join(folder, name)
      return [name, fs.statSync(file).isFile() && fs.readFileSync(file, 'hex')]
    }),
  )

test("this version's store is kept", () => {
  const { version } = JSON.parse(fs.readFileSync('package.json', 'utf8'))
  expect(ARCHIVES).toContain(path.join('test', 'fixtures', `store-${version}.tar.gz`))
})

describe.each(ARCHIVES)('%s', (archive) => {
  const onLinux = test.runIf(process.platform === 'linux')

  test('opens, and every log verifies and replays to the ending that it had', () => {
    const { root, expected } = copyOf(archive)
    const store = openStore(path.join(root, 'home'))
    onTestFinished(() => store.close())
    for (const { run, head, reason, steps } of expected.runs) {
      expect(verifyChain(store.log.stored(run))).toMatchObject({ ok: true, head })
      const state = replay(store.log.events(run))
      expect([state.ending.reason, state.steps.length]).toEqual([reason, steps])
    }

    const events = expected.runs.flatMap(({ run }) => [...store.log.events(run)])
    expect(events.map(({ type }) => type)).toEqual(
      expect.arrayContaining(['approval.decided', 'context.compacted', 'loop.ended', 'staging.started']),
    )
    const [picture] = events.flatMap(({ pictures = [] }) => pictures)
    expect(store.blobs.read(picture.hash).length).toBeGreaterThan(0)
    expect(store.evals.get(expected.evaluation.eval)).toMatchObject({ status: expected.evaluation.status })
  })

  onLinux('says what it said of its runs and notes, and can be searched', async () => {
    const { expected, idOf, nightdesk } = copyOf(archive)
    const runs = await nightdesk('runs')
    for (const summary of expected.runs)
      expect(runs.find(({ run }) => run === summary.run)).toMatchObject({ ...summary, provider: 'anthropic' })
    expect(await nightdesk('notes')).toMatchObject(expected.notes)
    expect(await nightdesk('search', 'rope_41')).toMatchObject([{ run: idOf('renames'), step: 4 }])
  })

  onLinux('resumes a run with its history, under keys that its task never had', async () => {
    const { expected, idOf, nightdesk } = copyOf(archive)
    const { steps } = expected.runs.find(({ name }) => name === 'compaction')
    const lines = await nightdesk('resume', idOf('compaction'), '--note', 'Is that all?')
    expect(lines.at(-1)).toMatchObject({ reason: 'answered', steps: steps + 1, provider: 'anthropic' })
    expect(await nightdesk('verify', idOf('compaction'))).toMatchObject([{ ok: true }])
  })

  onLinux('reloads a run, and finds that its task file has not changed', async () => {
    const { idOf, nightdesk } = copyOf(archive)
    const lines = await nightdesk('resume', idOf('compaction'), '--reload')
    expect([lines[0], lines.at(-1)]).toMatchObject([{ changes: [], kept: [] }, { reason: 'answered' }])
  })

  onLinux('applies the staged run, and undoes every run to the byte', async () => {
    const { root, expected, idOf, nightdesk } = copyOf(archive)
    await nightdesk('apply', idOf('staged'))
    for (const { run, name } of expected.runs) {
      const [folder, original] = ['folder', 'original'].map((copy) => path.join(root, name, copy))
      expect(contentsOf(folder)).not.toEqual(contentsOf(original))
      await nightdesk('undo', run)
      expect(contentsOf(folder)).toEqual(contentsOf(original))
    }
  })
})
