// The little of the SDK's interface that is used. Its own types are not there unless it is installed.
import type { EventEmitter } from 'node:events'
import type { Readable, Writable } from 'node:stream'
import { pathToFileURL } from 'node:url'
import type { z } from 'zod'
import type { Installed } from './install.ts'

export interface Spawning {
  command: string
  args: string[]
  env: Record<string, string | undefined>
}

export interface Spawned extends EventEmitter {
  stdin: Writable
  stdout: Readable
  killed: boolean
  exitCode: number | null
  kill(): boolean
}

export interface InProcessServer {
  instance: {
    server: {
      setRequestHandler<Schema extends z.ZodObject>(
        schema: Schema,
        handle: (request: z.output<Schema>) => object,
      ): void
    }
  }
}

export interface Sdk {
  query(asked: { prompt: AsyncIterable<unknown>; options: object }): AsyncIterable<unknown>
  createSdkMcpServer(options: { name: string; tools: [] }): InProcessServer
}

export const loadSdk = ({ module }: Installed): Promise<Sdk> =>
  import(/* @vite-ignore */ pathToFileURL(module).href)
