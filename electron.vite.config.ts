import { globSync, readdirSync, rmSync } from 'node:fs'
import path from 'node:path'
import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'
import type { Plugin } from 'vite'
import { declarationsOf } from './scripts/declarations.ts'

/** Emptying the folder first would pull the build from under a scheduled run, so leftovers go afterwards. */
function replaceInPlace(): Plugin {
  return {
    name: 'replace-in-place',
    config: () => ({ build: { emptyOutDir: false } }),
    writeBundle({ dir }, bundle) {
      if (!dir) return
      const written = new Set(Object.keys(bundle).map((name) => path.join(dir, name)))
      for (const entry of readdirSync(dir, { recursive: true, withFileTypes: true })) {
        const file = path.join(entry.parentPath, entry.name)
        if (entry.isFile() && !written.has(file)) rmSync(file, { force: true })
      }
    },
  }
}

/** `cli/main.ts` becomes `cli.js`, and `search.worker.ts` becomes `search.worker.js`. */
function entryName(file: string): string {
  const { dir, name } = path.parse(file)
  return name === 'main' ? path.basename(dir) : name
}

const entries = globSync(['src/main/{cli,desktop,library}/main.ts', 'src/main/**/*.worker.ts'])

/** Node spends about a millisecond on each file that it imports, and these, which most runs need, have hundreds. */
const BUNDLED = [
  '@anthropic-ai/sdk',
  'commander',
  'croner',
  'diff',
  'fastest-levenshtein',
  'openai',
  'p-limit',
  'picomatch',
  're2js',
  'unbash',
  'yaml',
  'zod',
]

export default defineConfig({
  main: {
    plugins: [replaceInPlace(), declarationsOf('main/library/main')],
    build: {
      // The command line runs on the oldest Node that we support, not on Electron's.
      target: 'node22.19',
      externalizeDeps: { exclude: BUNDLED },
      license: { fileName: 'licences.md' },
      rolldownOptions: {
        input: Object.fromEntries(entries.map((file) => [entryName(file), file])),
        // Writing the declarations is most of the build, which is no news.
        checks: { bundlerTimings: false },
        // Flat, so that every chunk finds the package root and the workers by the same relative path.
        output: {
          entryFileNames: '[name].js',
          chunkFileNames: '[name]-[hash].js',
          comments: { jsdoc: false },
        },
      },
    },
  },
  preload: {
    plugins: [replaceInPlace()],
    build: {
      rolldownOptions: {
        input: 'src/preload/index.ts',
        // A sandboxed preload cannot be an ES module.
        output: { format: 'cjs', entryFileNames: '[name].cjs' },
      },
    },
  },
  renderer: {
    plugins: [react(), replaceInPlace()],
    // The content security policy allows no data: fonts.
    build: { assetsInlineLimit: 0, minify: true, chunkSizeWarningLimit: 2000 },
  },
})
