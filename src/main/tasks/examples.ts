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
import { pathToFileURL } from 'node:url'
import { z } from 'zod'
import type { Example } from '../../shared/api/tasks.ts'
import { Refusal } from '../../shared/text/errors.ts'
import { WORK_FOLDER } from '../config/home.ts'
import { readYamlFile } from '../config/yaml-file.ts'
import { packagePath } from '../package-paths.ts'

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
    /** A module whose `files` are added to the copy, for inputs that are too many to keep one by one. */
    generated: z.string().optional(),
  }),
)
const generatedSchema = z.object({ files: z.record(z.string(), z.string()) })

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
  const { port } = z.object({ port: z.number() }).parse(server.address())
  await once(server.close(), 'close')
  return port
}

/** Returns the copy's task file. Nothing that is already in `destination` is overwritten. */
export async function copyExample(name: string, destination: string): Promise<string> {
  const { generated } = entryFor(name)
  if (statSync(destination, { throwIfNoEntry: false })?.isFile())
    throw new Refusal(`${destination} is a file, not a folder.`)
  const source = join(EXAMPLES, name)
  const suite = source === dirname(EXAMPLE_SUITE) ? readFileSync(EXAMPLE_SUITE, 'utf8') : ''
  const neighbours = new Set([...suite.matchAll(NEIGHBOUR)].map(([, neighbour = '']) => neighbour))
  const taken = [...readdirSync(source), 'folder', ...neighbours].find((entry) =>
    existsSync(join(destination, entry)),
  )
  if (taken) throw new Refusal(`${join(destination, taken)} already exists. Choose a new or empty folder.`)

  cpSync(source, destination, { recursive: true })
  for (const neighbour of neighbours) await copyExample(neighbour, join(destination, neighbour))
  if (suite) writeFileSync(join(destination, basename(EXAMPLE_SUITE)), suite.replace(NEIGHBOUR, '$1'))
  if (generated) {
    const { files } = generatedSchema.parse(
      await import(/* @vite-ignore */ pathToFileURL(join(EXAMPLES, generated)).href),
    )
    for (const [path, content] of Object.entries(files)) {
      const file = join(destination, 'folder', path)
      mkdirSync(dirname(file), { recursive: true })
      writeFileSync(file, content)
    }
  }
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
