// sandbox-runtime keeps one manager a process, so each run has a process that wraps its commands.
import { rmSync } from 'node:fs'
import { SandboxManager } from '@anthropic-ai/sandbox-runtime'
import { messageOf } from '../../shared/text/errors.ts'
import { wrapRequestSchema, type WrapReply } from './runtime-messages.ts'

/** The library would let every sandbox on the machine write here. */
const SHARED_FOLDERS = ['/tmp/claude', '/private/tmp/claude']
const runFolder = process.argv[2]
let initialized: Promise<void> | undefined

/** A `*` or `[` in a file's name is not a pattern. */
const exactly = (paths: string[]) => paths.map((path) => ({ path, literal: true as const }))

async function wrap(message: unknown): Promise<WrapReply> {
  try {
    const { command, readable, hidden, writable, readOnly, ports } = wrapRequestSchema.parse(message)
    const config = {
      network: { allowedDomains: [], deniedDomains: [], httpProxyPort: ports[0], allowLocalPorts: ports },
      filesystem: { denyRead: ['/'], allowWrite: [], denyWrite: [] },
    }
    await (initialized ??= SandboxManager.initialize(config))
    SandboxManager.updateConfig(config)
    const filesystem = {
      denyRead: ['/', ...exactly(hidden), ...SHARED_FOLDERS],
      allowRead: exactly([...readable, ...writable]),
      allowWrite: exactly(writable),
      denyWrite: [...exactly([...readOnly, ...hidden]), ...SHARED_FOLDERS],
    }
    return { wrapped: await SandboxManager.wrapWithSandbox(command, '/bin/bash', { filesystem }) }
  } catch (error) {
    return { fault: messageOf(error) }
  }
}

process.on(
  'message',
  (message) => void wrap(message).then((reply) => process.connected && process.send?.(reply)),
)
// The channel closes however the host ends.
process.once('disconnect', () => {
  void SandboxManager.reset().finally(() => {
    if (runFolder) rmSync(runFolder, { recursive: true, force: true })
    process.exit()
  })
})
