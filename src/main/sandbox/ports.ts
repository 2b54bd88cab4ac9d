// The ports in a sandbox that this process answers.
import { once } from 'node:events'
import { createServer, type Server, type Socket } from 'node:net'
import type { Address } from './types.ts'

/** To one port at a time. Each takes descriptors that the rest of the process needs. */
const MAX_CONNECTIONS = 512

export function portOf(server: Server): number {
  const address = server.address()
  if (!address || typeof address === 'string') throw new Error('The server has no port.')
  return address.port
}

export async function listenOnMachine(address: Address): Promise<Server> {
  const server = createServer().listen(address)
  await once(server, 'listening')
  return server
}

export class OpenPorts {
  readonly #servers: Server[] = []
  readonly #connections = new Set<Socket>()

  add(server: Server, answer: (connection: Socket) => void): number {
    server.maxConnections = MAX_CONNECTIONS
    // A connection that could not be accepted fails for its client alone.
    this.#servers.push(server.unref().on('error', () => {}))
    server.on('connection', (connection) => {
      this.#connections.add(connection.setNoDelay().on('error', () => connection.destroy()))
      answer(connection.once('close', () => this.#connections.delete(connection)))
    })
    return portOf(server)
  }

  close(): void {
    for (const server of this.#servers.splice(0)) server.close()
    for (const connection of this.#connections) connection.destroy()
  }
}
