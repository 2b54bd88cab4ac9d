import { createRequire } from 'node:module'

const load = createRequire(import.meta.url)

/** A package that most starts do without, for code that cannot await `import()`. It is loaded at the first call. */
// oxlint-disable-next-line typescript/no-unnecessary-type-parameters -- the caller names the types of the package
export function onDemand<Package>(name: string): () => Package {
  let loaded: Package | undefined
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- require has no types
  return () => (loaded ??= load(name) as Package)
}
