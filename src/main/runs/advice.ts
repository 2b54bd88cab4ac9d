// What a run is told at its start beside its task: the folder's instructions, the task's notes and its servers' own.
import { readdir } from 'node:fs/promises'
import type { Advice } from '../engine/prompt.ts'
import { ToolFailure } from '../engine/tool.ts'
import type { Permissions } from '../guards/permissions.ts'
import type { Store } from '../store/store.ts'
import { noteOwnerOf } from '../tasks/saved.ts'
import { explained } from '../tools/file-action.ts'
import { confine } from '../workspace/confine.ts'
import { streamText } from '../workspace/read.ts'
import type { Job } from './job.ts'
import type { RunPorts } from './ports.ts'

const INSTRUCTION_FILES = ['AGENTS.md', 'CLAUDE.md']
const MAX_ADVICE_CHARACTERS = 20_000
const MAX_SERVER_CHARACTERS = 4000
/** Read beyond the cut, so that a secret which straddles it is still recognised. */
const OVERLAP_CHARACTERS = 20_000

/** Empty unless the model could read it as text with nobody asked. */
async function readInstructions(root: string, name: string, permissions: Permissions): Promise<string> {
  try {
    return await explained(`read ${name}`, async () => {
      const place = await confine({ root }, name)
      if (!permissions.mayRead([name, place.relative])) return ''
      let text = ''
      for await (const piece of streamText(place)) {
        text += piece
        if (text.length > MAX_ADVICE_CHARACTERS + OVERLAP_CHARACTERS) break
      }
      return text.trim()
    })
  } catch (error) {
    if (error instanceof ToolFailure) return ''
    throw error
  }
}

async function folderAdvice(root: string, permissions: Permissions): Promise<Advice[]> {
  const names = (await readdir(root)).filter((name) => /\.md$/i.test(name)).toSorted()
  for (const wanted of INSTRUCTION_FILES) {
    for (const source of names.filter((name) => name.toLowerCase() === wanted.toLowerCase())) {
      const text = await readInstructions(root, source, permissions)
      if (text) return [{ source, text }]
    }
  }
  return []
}

export async function adviceFor(
  store: Store,
  { task, taskFile }: Job,
  root: string,
  { permissions, redactor }: Pick<RunPorts, 'permissions' | 'redactor'>,
): Promise<Advice[]> {
  const advice = await folderAdvice(root, permissions)
  const kept = store.notes.list(noteOwnerOf(store, task.name, taskFile)).map(({ text }) => `- ${text}`)
  if (kept.length > 0)
    advice.push({ source: 'notes kept by earlier runs of this task', text: kept.join('\n') })
  return fitted(advice, roomIn(task), redactor)
}

/** However many servers there are, they share the room of one piece of advice. */
export function serverNotesFor(
  { task }: Job,
  { serverInstructions: notes, redactor }: Pick<RunPorts, 'serverInstructions' | 'redactor'>,
): Promise<Advice[]> {
  return fitted(notes, Math.min(MAX_SERVER_CHARACTERS, roomIn(task) / notes.length), redactor)
}

/** Compaction never shortens the system prompt, so a small context must not be filled by it. */
const roomIn = ({ limits }: Job['task']): number => Math.min(MAX_ADVICE_CHARACTERS, limits.context / 4)

function fitted(advice: Advice[], most: number, redactor: RunPorts['redactor']): Promise<Advice[]> {
  return Promise.all(
    advice.map(async ({ source, text: raw }) => {
      const text = await redactor.redact(raw.slice(0, most + OVERLAP_CHARACTERS))
      const cut = `${text.slice(0, most)}\n[The rest was cut for length.]`
      return { source, text: (text.length > most ? cut : text).toWellFormed() }
    }),
  )
}
