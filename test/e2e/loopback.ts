import { type RequestListener, createServer } from 'node:http'
import type { AddressInfo } from 'node:net'

/** A web server of the test's own, which does not keep the process alive. */
export async function listen(answer: RequestListener): Promise<{ address: string; close: () => void }> {
  const server = createServer(answer)
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve).unref())
  return {
    address: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close(),
  }
}
