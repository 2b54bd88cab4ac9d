import { Refusal } from '../../shared/text/errors.ts'
import type { Adapter, Sandbox, SandboxedProcess } from './types.ts'

const BASE_ENV = {
  LANG: process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8',
  TERM: 'dumb',
  NO_COLOR: '1',
  // Output to a pipe would otherwise come late, and out of order.
  PYTHONUNBUFFERED: '1',
  GIT_OPTIONAL_LOCKS: '0',
  npm_config_update_notifier: 'false',
}

/** Checks what is to be started, and keeps track of it until it has ended. */
export function sandboxOn(adapter: Adapter): Sandbox {
  const running = new Set<SandboxedProcess>()
  let isClosed = false
  const refuseIfClosed = (): void => {
    if (isClosed) throw new Refusal('The sandbox is closed.')
  }
  return {
    async spawn(argv, { env = {} } = {}) {
      refuseIfClosed()
      if ([...argv, ...Object.entries(env).flat()].some((text) => text.includes('\0'))) {
        throw new Refusal('A command and its environment cannot hold a NUL character.')
      }
      const badName = Object.keys(env).find((name) => !/^[A-Za-z_]\w*$/.test(name))
      if (badName !== undefined)
        throw new Refusal(`"${badName}" cannot be the name of an environment variable.`)
      const started = await adapter.start(argv, { ...BASE_ENV, ...env })
      if (isClosed) started.kill()
      refuseIfClosed()
      running.add(started)
      void started.exited.then(() => running.delete(started))
      return started
    },
    async close() {
      isClosed = true
      for (const each of running) each.kill()
      await Promise.all([...running].map(({ exited }) => exited))
      await adapter.close()
    },
  }
}
