// A job on three papers, with a model that does whatever the folder still needs, and a person who meddles.
import fs from 'node:fs'
import path from 'node:path'
import { call, say, scene } from '../support/scene.ts'
import { DIARY, PAPERS, REPORT, START, TABLE, copyIn, isDone, placesOf, read } from './disk.ts'

export const EXCUSE = 'No light.'

const JOBS = {
  table: {
    items: {
      files: '*.txt',
      fields: { supplier: 'text', total: 'money' },
      rename: '{supplier}_{total}',
      table: TABLE,
      max_unknown: 1,
    },
  },
  names: {
    items: { files: '*.txt', renamed_to: String.raw`^[A-Z][a-z]+_\d+\.\d\d\.txt$`, max_unknown: 1 },
    done_when: [{ files: REPORT }],
  },
}
/** Its check is a command, which leaves a file of its own behind. */
JOBS.command = {
  ...JOBS.names,
  done_when: [{ command: `test -e checks.log || echo checked > checks.log; test -f ${REPORT}` }],
}

/** The replies that would finish the job, from the folder as it is. */
function workFor(files, hasTable, doubted) {
  const papers = PAPERS.flatMap((paper, n) => {
    const { supplier, total } = paper
    const places = placesOf(files, paper.mark)
    const [name] = places
    if (!name || places.some((place) => isDone(files, place, hasTable))) return []
    if (n === doubted) return call('report_unknown', { item: name, why: 'It is smudged.' })
    const finish = hasTable
      ? ['record_item', { item: name, values: { supplier, total } }]
      : ['move_file', { from: name, to: `${n === 0 ? 'filed/' : ''}${supplier}_${total}.txt` }]
    return { calls: [['read_file', { path: name }], finish] }
  })
  const diary = {
    calls: [
      ['read_file', { path: DIARY }],
      ['edit_file', { path: DIARY, old: 'open', new: 'shut' }],
    ],
  }
  return [
    ...papers,
    ...(files[DIARY]?.includes('open') ? [diary] : []),
    ...(hasTable || REPORT in files ? [] : [call('write_file', { path: REPORT, content: 'All filed.\n' })]),
  ]
}

export const limitsOf = ({ haltAt, isByLimit }, steps) => ({ steps: steps + ((isByLimit && haltAt) || 50) })

export async function night({ job, staged }, first) {
  let shift
  const hasTable = job === 'table'
  const s = await scene({
    files: START,
    task: { ...JOBS[job], staged, limits: limitsOf(first, 0) },
    script() {
      shift.replies ??= workFor(read(copyIn(s.home) ?? s.folder), hasTable, shift.doubted)
      shift.turns += 1
      if (shift.turns === 2) shift.meanwhile?.()
      if (shift.turns === shift.haltAt && !shift.isByLimit) return call('report_blocked', { why: EXCUSE })
      return shift.replies.shift() ?? say()
    },
  })
  return { ...s, hasTable, plan: (next) => void (shift = { ...next, turns: 0 }) }
}

/** Remembers what they have written, which must never be lost, and what they have done to each file. */
export function personIn(folder) {
  const at = (name) => path.join(folder, name)
  const written = new Set()
  const jotted = new Set()
  const touched = new Set()
  const handled = { edit: '', rename: '', delete: '' }
  const renames = []
  let count = 0

  const addNote = (root, name) =>
    fs.appendFileSync(path.join(root, name), `<note ${count}>${name === TABLE ? ',,\r' : ''}\n`)

  function jot(copy, name) {
    count += 1
    jotted.add(`<note ${count}>`)
    touched.add(name)
    handled.edit += read(copy)[name]
    addNote(copy, name)
    return `edit ${name}`
  }

  function act({ how, file }) {
    const files = read(folder)
    const names = Object.keys(files)
    const [from, name] =
      how === 'rename back' ? (renames.pop() ?? []) : [undefined, names[file % names.length]]
    if (!(name in files) || from in files) return `${how}: nothing`
    count += 1
    const to = from ?? `${how === 'move' ? 'aside/' : ''}mine-${count}${path.extname(name)}`
    touched.add(name).add(to)
    if (how === 'edit') {
      written.add(`<note ${count}>`)
      addNote(folder, name)
    } else if (how === 'delete') {
      for (const notes of [written, jotted])
        for (const note of notes) if (files[name].includes(note)) notes.delete(note)
      fs.rmSync(at(name))
    } else {
      fs.mkdirSync(path.dirname(at(to)), { recursive: true })
      fs.renameSync(at(name), at(to))
      if (!from) renames.push([name, to])
    }
    handled[how in handled ? how : 'rename'] += files[name]
    return `${how} ${name}${how in handled && how !== 'rename' ? '' : ` to ${to}`}`
  }
  return { act, jot, written, jotted, touched, has: (how, mark) => handled[how].includes(mark) }
}
