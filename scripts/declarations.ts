import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import path from 'node:path'
import type { Plugin } from 'vite'

const RELATIVE_IMPORT = /(?:from |import\()['"](\.[^'"]*)\.ts['"]/g

function compile(entry: string, outDir: string): void {
  const project = path.join(outDir, 'tsconfig.json')
  const compilerOptions = {
    noEmit: false,
    noCheck: true,
    declaration: true,
    emitDeclarationOnly: true,
    rootDir: path.resolve('src'),
    outDir,
    types: ['node'],
    typeRoots: [path.resolve('node_modules/@types')],
  }
  const files = [path.resolve('src', `${entry}.ts`)]
  writeFileSync(
    project,
    JSON.stringify({ extends: path.resolve('tsconfig.json'), compilerOptions, files, include: [] }),
  )
  execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', project], {
    stdio: ['ignore', 2, 2],
  })
}

/** Adds `types/` to a build: the declarations of a file in `src`, and only those that they refer to. */
export function declarationsOf(entry: string): Plugin {
  return {
    name: 'declarations',
    generateBundle() {
      const outDir = mkdtempSync(path.join(tmpdir(), 'nightdesk-types-'))
      try {
        compile(entry, outDir)
        const wanted = new Set([entry])
        for (const name of wanted) {
          const source = readFileSync(path.join(outDir, `${name}.d.ts`), 'utf8')
          this.emitFile({ type: 'asset', fileName: `types/${name}.d.ts`, source })
          for (const [, other = ''] of source.matchAll(RELATIVE_IMPORT))
            wanted.add(path.posix.join(name, '..', other))
        }
      } finally {
        rmSync(outDir, { recursive: true })
      }
    },
  }
}
