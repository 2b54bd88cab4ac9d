// An office's network on loopback: tinyproxy with a login, and behind it servers under a private authority.
import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import net from 'node:net'
import tls from 'node:tls'
import { onTestFinished } from 'vitest'
import { scratch, until, write } from '../support/scene.ts'
import { freePort } from './serve.ts'

export const PASSWORD = 'hunter-4471'

function makeCertificates(cwd: string) {
  const make = (name, more) => {
    const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key -out ${name}.pem -subj /CN=${name} ${more}`
    execFileSync('openssl', args.trim().split(' '), { cwd, stdio: 'ignore' })
  }
  make('ca', '')
  make(
    'site',
    '-CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:*.office.test -addext basicConstraints=CA:FALSE',
  )
  return { key: fs.readFileSync(`${cwd}/site.key`), cert: fs.readFileSync(`${cwd}/site.pem`) }
}

/** Takes NAME.office.test to `servers[NAME]`. Those names are in no DNS, so only the proxy leads to them. */
async function startGateway(servers: Record<string, string>, identity: tls.TlsOptions): Promise<number> {
  const portOf = (host = '') => Number(new URL(servers[host.split('.')[0]]).port)
  const gateway = http.createServer((request, response) => {
    const { hostname, pathname, search } = new URL(request.url)
    const { method, headers } = request
    const to = { host: '127.0.0.1', port: portOf(hostname), path: pathname + search, method, headers }
    const onward = http.request(to, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
    request.pipe(onward.on('error', () => response.destroy()))
  })
  gateway.on('connect', (request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    const secure = new tls.TLSSocket(socket, { isServer: true, ...identity })
    const onward = net.connect(portOf(request.url), '127.0.0.1')
    for (const end of [secure, onward]) end.on('error', () => [secure.destroy(), onward.destroy()])
    secure.pipe(onward).pipe(secure)
  })
  await once(gateway.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void gateway.close())
  return (gateway.address() as net.AddressInfo).port
}

/** Fill `servers` with loopback addresses. The proxy refuses `banned.office.test` and all outside the office. */
export async function office() {
  const folder = scratch()
  const servers: Record<string, string> = {}
  const gateway = await startGateway(servers, makeCertificates(folder))
  const port = await freePort()
  write(folder, {
    allowed: '^(api|pages|beat|vendor|tools|hub|cdn)\\.office\\.test$\n',
    conf: [
      `Port ${port}`,
      'Listen 127.0.0.1',
      `BasicAuth ann ${PASSWORD}`,
      'ConnectPort 443',
      `Filter "${folder}/allowed"`,
      'FilterType ere',
      'FilterDefaultDeny Yes',
      `Upstream http 127.0.0.1:${gateway}`,
      '',
    ].join('\n'),
  })
  const proxy = spawn('tinyproxy', ['-d', '-c', `${folder}/conf`], { env: { PATH: process.env.PATH } })
  onTestFinished(() => void proxy.kill('SIGKILL'))
  let log = ''
  proxy.stdout.on('data', (text) => (log += String(text)))
  await until(() => log.includes('Accepting connections'))
  const address = `http://ann:${PASSWORD}@127.0.0.1:${port}`
  return {
    servers,
    host: `127.0.0.1:${port}`,
    authority: `${folder}/ca.pem`,
    env: { HTTPS_PROXY: address, http_proxy: address, NODE_EXTRA_CA_CERTS: `${folder}/ca.pem` },
    /** Such as `CONNECT api.office.test:443`. */
    asked: () => [...log.matchAll(/Request \(file descriptor \d+\): (\S+ \S+)/g)].map(([, line]) => line),
  }
}
