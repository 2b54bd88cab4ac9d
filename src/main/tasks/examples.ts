import { execFile } from 'node:child_process'
import { once } from 'node:events'
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { createServer } from 'node:net'
import { basename, dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { z } from 'zod'
import type { Example } from '../../shared/api/tasks.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { readYamlFile } from '../config/yaml-file.ts'
import { packagePath } from '../package-paths.ts'
import { portOf } from '../sandbox/ports.ts'

const EXAMPLES = packagePath('resources', 'examples')
/** In an example's task file, this stands for a loopback port of the copy's own. */
const PORT = '{port}'

/** It names other examples' tasks as neighbours. A copy has them inside it. */
export const EXAMPLE_SUITE = join(EXAMPLES, 'evals', 'suite.yaml')
const NEIGHBOUR = /(?<=task: )\.\.\/([\w-]+)/g

const catalogueSchema = z.array(
  z.strictObject({
    name: z.string(),
    title: z.string(),
    description: z.string(),
    /** A program that fills the copy's folder, for inputs that are too many to keep one by one. */
    generated: z.string().optional(),
    /** Modules that several examples' scripts import. They are copied beside the script. */
    shares: z.array(z.string()).default([]),
  }),
)

const catalogue = () => readYamlFile(join(EXAMPLES, 'index.yaml'), catalogueSchema)

export const listExamples = (): Example[] =>
  catalogue().map(({ name, title, description }) => ({ name, title, description }))

function entryFor(name: string) {
  const entries = catalogue()
  const entry = entries.find((candidate) => candidate.name === name)
  if (!entry)
    throw new Refusal(
      `There is no example "${name}". There are: ${entries.map((other) => other.name).join(', ')}.`,
    )
  return entry
}

async function freePort(): Promise<number> {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const port = portOf(server)
  await once(server.close(), 'close')
  return port
}

/** In a process of its own, since drawing would hold up the runs and leave a native library loaded. */
async function generate(program: string, folder: string): Promise<void> {
  mkdirSync(folder)
  await promisify(execFile)(process.execPath, [program, folder], { env: { ELECTRON_RUN_AS_NODE: '1' } })
}

/** Returns the copy's task file. Nothing that is already in `destination` is overwritten. */
export async function copyExample(name: string, destination: string): Promise<string> {
  const { generated, shares } = entryFor(name)
  if (statSync(destination, { throwIfNoEntry: false })?.isFile())
    throw new Refusal(`${destination} is a file, not a folder.`)
  const source = join(EXAMPLES, name)
  const suite = source === dirname(EXAMPLE_SUITE) ? readFileSync(EXAMPLE_SUITE, 'utf8') : ''
  const neighbours = new Set([...suite.matchAll(NEIGHBOUR)].map(([, neighbour = '']) => neighbour))
  const taken = [...readdirSync(source), 'folder', ...shares, ...neighbours].find((entry) =>
    existsSync(join(destination, entry)),
  )
  if (taken) throw new Refusal(`${join(destination, taken)} already exists. Choose a new or empty folder.`)

  cpSync(source, destination, { recursive: true })
  for (const neighbour of neighbours) await copyExample(neighbour, join(destination, neighbour))
  if (suite) writeFileSync(join(destination, basename(EXAMPLE_SUITE)), suite.replace(NEIGHBOUR, '$1'))
  for (const file of shares) cpSync(join(EXAMPLES, file), join(destination, file))
  if (generated) await generate(join(EXAMPLES, generated), join(destination, 'folder'))
  const taskFile = resolve(destination, 'task.yaml')
  const task = readFileSync(taskFile, 'utf8')
  if (task.includes(PORT)) writeFileSync(taskFile, task.replaceAll(PORT, String(await freePort())))
  return taskFile
}

/** A fresh copy under Nightdesk's home, for a run started from the console. */
export function scratchExample(name: string, home: string): Promise<string> {
  const copies = join(home, WORK_FOLDER)
  mkdirSync(copies, { recursive: true })
  return copyExample(name, mkdtempSync(join(copies, `${entryFor(name).name}-`)))
}
