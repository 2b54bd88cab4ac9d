// A quick look through a folder, which a form repeats as it is filled in.
import { existsSync } from 'node:fs'
import { readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import type { FolderFacts } from '../../shared/api/preview.ts'
import { MAX_ITEMS, nameOf } from '../../shared/task/checks.ts'
import { extensionOf } from '../../shared/task/file-kinds.ts'
import { formatCount } from '../../shared/text/format.ts'
import { SECOND } from '../../shared/text/units.ts'
import { LITTER } from '../checks/items.ts'
import { walk } from '../workspace/walk.ts'

/** More than a run takes, so that too many items can be told. */
const LIMITS = { files: 2 * MAX_ITEMS, ms: 3 * SECOND }
const MAX_KINDS = 30
const MAX_TABLES = 6
const MAX_MANIFEST_BYTES = 1_000_000
const SCRIPTS = ['test', 'lint', 'typecheck', 'check', 'build']
const RUNNERS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn' }
/** The first of each list that the folder has. */
const CHECKS: Record<string, string>[] = [
  {
    'uv.lock': 'uv run pytest',
    'poetry.lock': 'poetry run pytest',
    'pytest.ini': 'python3 -m pytest',
    'pyproject.toml': 'python3 -m pytest',
    'requirements.txt': 'python3 -m pytest',
  },
  { 'Cargo.toml': 'cargo test' },
  { 'go.mod': 'go test ./...' },
]

export interface Look {
  files: string[]
  partial?: string
}

export async function lookThrough(folder: string, limits = LIMITS): Promise<Look> {
  const files: string[] = []
  const signal = AbortSignal.timeout(limits.ms)
  const partly = (): Look => ({
    files,
    partial: `The folder is large, so only its first ${formatCount(files.length)} files were counted.`,
  })
  try {
    for await (const { kind, relative } of walk({ absolute: folder, relative: '.' }, { signal })) {
      if (kind !== 'file') continue
      if (files.length === limits.files) return partly()
      files.push(relative)
    }
  } catch (error) {
    if (signal.aborted) return partly()
    throw error
  }
  return { files }
}

async function scriptsIn(manifest: string): Promise<string[]> {
  const stats = await stat(manifest)
  if (!stats.isFile() || stats.size > MAX_MANIFEST_BYTES) return []
  const { scripts } = z
    .object({ scripts: z.record(z.string(), z.unknown()) })
    .parse(JSON.parse(await readFile(manifest, 'utf8')))
  return SCRIPTS.filter((name) => name in scripts)
}

async function commandsFor(folder: string): Promise<string[]> {
  const firstOf = (byFile: Record<string, string>): string | undefined =>
    Object.entries(byFile).find(([file]) => existsSync(join(folder, file)))?.[1]
  const runner = firstOf(RUNNERS) ?? 'npm'
  // A manifest that is missing or broken suggests nothing.
  const scripts = await scriptsIn(join(folder, 'package.json')).catch(() => [])
  return [
    ...scripts.map((name) => (name === 'test' ? `${runner} test` : `${runner} run ${name}`)),
    ...CHECKS.flatMap((byFile) => firstOf(byFile) ?? []),
  ]
}

export async function factsOf(folder: string): Promise<FolderFacts> {
  const { files: all, partial } = await lookThrough(folder)
  const files = all.filter((path) => !LITTER.test(nameOf(path)))
  const isHere = (path: string): boolean => !path.includes('/')
  const kinds = [...Map.groupBy(files, extensionOf)].flatMap(([extension, paths]) => {
    const here = paths.filter(isHere).length
    return extension ? [{ extension, here, below: paths.length - here }] : []
  })
  const tables = files.filter((path) => isHere(path) && /\.(csv|tsv|xlsx|xlsm)$/i.test(path))
  return {
    kinds: kinds.toSorted((a, b) => b.here + b.below - a.here - a.below).slice(0, MAX_KINDS),
    // So many are the documents, and not a ledger.
    tables: tables.length > MAX_TABLES ? [] : tables,
    commands: await commandsFor(folder),
    partial,
  }
}
