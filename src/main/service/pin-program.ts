// An upgrade removes the parts of the build that a long-lived process has yet to load, so it keeps their text.
import { readFileSync, readdirSync } from 'node:fs'
import { registerHooks } from 'node:module'
import { extname } from 'node:path'

/** From here on this process imports the build as it is now, whatever becomes of its files. */
export function pinProgram(): void {
  if (extname(import.meta.filename) !== '.js') return
  const sources = new Map(
    readdirSync(import.meta.dirname)
      .filter((name) => extname(name) === '.js')
      .map((name) => new URL(name, import.meta.url))
      .map((url) => [url.href, readFileSync(url)]),
  )
  registerHooks({
    resolve(specifier, context, next) {
      const url = specifier.startsWith('./') && URL.parse(specifier, context.parentURL)?.href
      return url && sources.has(url) ? { url, shortCircuit: true } : next(specifier, context)
    },
    load(url, context, next) {
      const source = sources.get(url)
      return source ? { format: 'module', source, shortCircuit: true } : next(url, context)
    },
  })
}
