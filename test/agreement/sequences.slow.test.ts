// Whatever is done to a run and its folder, in whatever order, every surface says what the folder holds.
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { resumeRun } from '../../src/main/runs/resume.ts'
import {
  DIARY_MARK,
  PAPERS,
  REPORT,
  START,
  copyIn,
  hasFinalName,
  holds,
  isDone,
  placesOf,
  read,
  rowsOf,
} from './disk.ts'
import { limitsOf, night, personIn } from './night.ts'
import { surfacesOf } from './surfaces.ts'

/** FUZZ_SEED is the first seed, and FUZZ_TIMES multiplies their number. */
const FIRST = Number(process.env.FUZZ_SEED ?? 1)
const SEEDS = Array.from({ length: 6 * Number(process.env.FUZZ_TIMES ?? 1) }, (_, n) => FIRST + n)
const KINDS = ['table', 'names', 'command'].flatMap((job) => [false, true].map((staged) => ({ job, staged })))

const sometimes = (arbitrary) => fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary)
const handEdit = fc.record({
  how: fc.constantFrom('edit', 'edit', 'rename', 'rename', 'move', 'delete', 'rename back'),
  file: fc.nat(59),
})
const shift = fc.record({
  haltAt: fc.oneof(fc.constant(undefined), fc.integer({ min: 2, max: 4 })),
  isByLimit: fc.boolean(),
  doubted: sometimes(fc.nat(2)),
  meanwhile: sometimes(handEdit),
})
const one = (kind, arbitrary, weight) => ({ weight, arbitrary: arbitrary.map((how) => [kind, how]) })
const action = fc.oneof(
  one('hand', handEdit, 5),
  one('jot', fc.nat(59), 2),
  one('open', fc.constant({}), 3),
  one('resume', shift, 3),
  one('undo', fc.constant({}), 2),
  one('undo', fc.record({ scope: fc.constantFrom('onlyStep', 'toStep'), step: fc.nat(59) }), 3),
  one('redo', fc.constant({}), 3),
  one('apply', fc.constant({}), 3),
  one('correct', fc.record({ paper: fc.nat(2), supplier: fc.constantFrom('Byrne', 'Doyle') }), 2),
)
const sequence = fc.noBias(fc.tuple(shift, fc.array(action, { minLength: 12, maxLength: 12 })))

/** A refusal is an answer. Any other error is a fault. */
const orRefusal = (promise) =>
  promise.catch((error) => {
    if (error.name !== 'Refusal') throw error
    return { refusal: error.message }
  })

function expectNothingLostOrDoubled(files, person) {
  for (const note of person.written) expect(placesOf(files, note), `the person's ${note}`).not.toEqual([])
  for (const mark of [...PAPERS.map((paper) => paper.mark), DIARY_MARK]) {
    const places = placesOf(files, mark)
    if (!person.has('delete', mark)) expect(places, `${mark} is lost`).not.toEqual([])
    // A version that a person has edited and moved aside is theirs.
    const theirs = (name) => files[name].includes('<note') && person.has('rename', mark)
    expect(places.filter((name) => !theirs(name)).length, `copies of ${mark}: ${places.join()}`).toBeLessThan(
      2,
    )
  }
  for (const { total } of PAPERS)
    expect(rowsOf(files).filter((row) => row[2] === total).length, `rows of ${total}`).toBeLessThan(2)
}

function expectItems({ rows }, files, hasTable, person) {
  for (const [n, { mark, name }] of PAPERS.entries()) {
    const { path, status } = rows[n]
    const places = placesOf(files, mark)
    // Nothing is left by which to know a file that was both edited and moved.
    const mayBeLost = places.length === 0 || (person.has('edit', mark) && person.has('rename', mark))
    expect(mayBeLost ? [...places, ''] : places, `where ${name} is`).toContain(path)
    expect(status === 'done', `whether ${name} is done`).toBe(isDone(files, path, hasTable))
  }
}

function expectFolder(said, s, person) {
  const { summary, changes, rows } = said
  const files = read(s.folder)
  const copy = copyIn(s.home)
  expect(summary.files.on_disk, 'changes on disk').toBe(
    changes.filter((change) => holds(files, change)).length,
  )
  for (const { path, applied } of rows)
    if (applied === 'yes') expect(isDone(files, path, s.hasTable), `${path} is applied`).toBe(true)
  if (summary.staged) expect(copy, 'the staged copy').toBeDefined()
  if (summary.partly) return expect(summary.standing).not.toBe('Verified')

  const work = copy ? read(copy) : files
  expectItems(said, work, s.hasTable, person)
  const listed = new Set(changes.flatMap(({ path, from }) => [path, from]))
  for (const name of Object.keys({ ...START, ...work }))
    if (!person.touched.has(name))
      expect(listed.has(name), `${name} is listed`).toBe(work[name] !== START[name])
  if (summary.standing === 'Verified') {
    expect(summary.items.left, 'items left of a verified run').toBe(0)
    expect(s.hasTable || REPORT in files, 'the check of a verified run').toBe(true)
  }
  if (summary.standing === 'Undone') expect(Object.keys(work).filter(hasFinalName)).toEqual([])
}

async function play(kind, [first, actions], story) {
  const s = await night(kind, first)
  const person = personIn(s.folder)
  const everything = () => [s.folder, copyIn(s.home)].map((root) => root && read(root))
  /** The person has done something that Nightdesk has had no occasion to see. */
  let isUnseen = false
  /** The folders before the undos that nothing else has followed. */
  let beforeUndos
  let said

  const byHand = (edit) => {
    story.push(`  by hand: ${person.act(edit)}`)
    isUnseen = true
    beforeUndos = undefined
  }
  const plan = ({ meanwhile, ...rest }) =>
    s.plan({ ...rest, meanwhile: meanwhile && (() => byHand(meanwhile)) })
  /** While work is staged, it is only the copy that is looked at. */
  const looked = () => void (isUnseen &&= Boolean(copyIn(s.home)))

  story.push(`run ${JSON.stringify(first)}`)
  plan(first)
  const { run } = await s.run()
  const look = surfacesOf(s, run)

  async function restore(method, scope = {}) {
    const before = everything()
    const preview = await orRefusal(s.call(method, { run, ...scope }))
    expect(everything(), 'after a preview').toEqual(before)
    const done = preview.refusal ? preview : await s.call(method, { run, ...scope, binding: preview.binding })
    expect(done.conflicts, 'the conflicts of the preview').toEqual(preview.conflicts)
    story.push(`  ${done.refusal ?? `${done.changes.length} changed; ${JSON.stringify(done.conflicts)}`}`)
    looked()
    return done
  }

  const moves = {
    hand: byHand,
    /** A person adds a line to one of the run's files in the staged copy, if there is one. */
    jot(file) {
      const copy = copyIn(s.home)
      const names = said.changes.map(({ path }) => path).filter((name) => copy && name in read(copy))
      // After a part of it has been applied, the copy and the folder may both hold a file.
      if (names.length === 0 || said.summary.partly) return
      story.push(`  in the copy: ${person.jot(copy, names[file % names.length])}`)
      isUnseen = true
      beforeUndos = undefined
    },
    async open() {
      const before = everything()
      await s.call('lookAgain', { run })
      expect(everything(), 'after opening the run').toEqual(before)
      looked()
    },
    async resume(next) {
      const before = isUnseen
      plan(next)
      looked()
      const live = await orRefusal(resumeRun(s.host, run, { limits: limitsOf(next, said.summary.steps) }))
      if (live.refusal) isUnseen = before
      story.push(`  ${live.refusal ?? (await live.done).detail}`)
      beforeUndos = undefined
    },
    async undo({ scope, step }) {
      const before = everything()
      const { standing, partly } = said.summary
      const { conflicts } = await restore('undo', scope && { [scope]: 1 + (step % said.summary.steps) })
      if (standing === 'Verified' && !isUnseen) beforeUndos ??= before
      if (scope || partly || conflicts.length > 0) return
      const work = everything().findLast(Boolean)
      expect(Object.keys(work).filter((name) => hasFinalName(name) && !person.touched.has(name))).toEqual([])
      if (person.touched.size === 0) expect(work, 'after undoing everything').toEqual(START)
    },
    async redo() {
      await restore('undo', { redo: true })
      if (beforeUndos) expect(everything(), 'after a redo').toEqual(beforeUndos)
    },
    async apply() {
      const { unfinished, refusal } = await restore('apply')
      if (!refusal && said.summary.items.done < PAPERS.length && !said.summary.partly)
        expect(unfinished, 'the warning').toMatch(/not done|unknown/)
    },
    async correct({ paper, supplier }) {
      const { name: item, total } = PAPERS[paper]
      const values = s.hasTable ? { supplier, total } : { name: `${supplier}_${total}.txt` }
      const before = everything()
      const { refusal, path } = await orRefusal(s.call('correct', { run, item, values }))
      story.push(`  ${refusal ?? path}`)
      if (refusal) expect(everything(), 'after a refusal').toEqual(before)
      else beforeUndos = undefined
      looked()
    },
  }

  for (const [move, how] of [[], ...actions]) {
    if (move && move !== 'hand') story.push(`${move} ${JSON.stringify(how)}`)
    await moves[move]?.(how)
    const earlier = said
    said = await look()
    const { standing, detail, done, folder_detail } = said.summary
    story.push(`    ${standing}. ${detail} ${done} ${folder_detail}`)
    expectNothingLostOrDoubled(read(s.folder), person)
    for (const note of person.jotted)
      expect(JSON.stringify(everything()), 'a note in the copy').toContain(note)
    if (move === 'hand' || move === 'jot') expect(said, 'before Nightdesk has looked').toEqual(earlier)
    if (!isUnseen) expectFolder(said, s, person)
  }
  expect(s.api.rejected).toEqual([])
}

test.each(SEEDS)('every surface agrees with the folder: seed %i', async (seed) => {
  const kind = KINDS[seed % KINDS.length]
  const story = [`FUZZ_SEED=${seed} ${JSON.stringify(kind)}`]
  try {
    await play(kind, (await fc.sample(sequence, { seed, numRuns: 1 }))[0], story)
  } catch (error) {
    error.message += `\n${story.join('\n')}`
    throw error
  }
})
