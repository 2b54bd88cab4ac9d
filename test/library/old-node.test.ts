import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { scratch } from '../support/scene.ts'

const LIBRARY = new URL('../../src/main/library/main.ts', import.meta.url).href

const ZLIBS = {
  'has no Zstandard, as Node 20': 'export default {}',
  'ignores a dictionary, as Node 22.18': `
    const zlib = process.getBuiltinModule('node:zlib')
    export default { ...zlib, zstdCompressSync: (bytes) => zlib.zstdCompressSync(bytes) }`,
}

test.each(Object.entries(ZLIBS))('the library names the Node that it needs, on one that %s', (_, zlib) => {
  const program = `
    import { registerHooks } from 'node:module'
    const url = ${JSON.stringify(`data:text/javascript,${encodeURIComponent(zlib)}`)}
    registerHooks({
      resolve: (name, context, next) => name === 'node:zlib' ? { url, shortCircuit: true } : next(name, context),
    })
    const { Refusal, runTask } = await import(${JSON.stringify(LIBRARY)})
    await runTask('task.yaml').catch((error) => console.log(error instanceof Refusal, error.message))`
  const printed = execFileSync(process.execPath, ['--no-warnings', '--input-type=module', '-e', program], {
    cwd: scratch(),
    encoding: 'utf8',
  })
  expect(printed).toMatch(/^true Nightdesk needs Node 22\.19, or 24\.6 or later/)
})
