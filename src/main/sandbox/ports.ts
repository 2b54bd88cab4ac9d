import { once } from 'node:events'
import { createServer, type Server } from 'node:net'
import type { Address } from './types.ts'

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
