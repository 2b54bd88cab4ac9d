// One package, `shout`, on loopback, in the protocols of npm, PyPI, Go and Cargo.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { scratch, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'

const hash = (kind, bytes, as: 'hex' | 'base64' = 'hex') => createHash(kind).update(bytes).digest(as)

function packed(kind: 'tar' | 'zip', files: Record<string, string>): Buffer {
  const cwd = scratch()
  write(cwd, files)
  const names = Object.keys(files)
  const zip = 'import sys, zipfile\nwith zipfile.ZipFile("out", "w") as z: [z.write(n) for n in sys.argv[1:]]'
  if (kind === 'tar') execFileSync('tar', ['czf', 'out', ...names], { cwd })
  else execFileSync('python3', ['-c', zip, ...names], { cwd })
  return fs.readFileSync(path.join(cwd, 'out'))
}

function npmPackage(url, base, name) {
  const manifest = { name, version: '1.0.0' }
  const archive = packed('tar', {
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': 'module.exports = (text) => text.toUpperCase()\n',
  })
  const file = `${base}/${name}/-/${path.basename(name)}-1.0.0.tgz`
  const integrity = `sha512-${hash('sha512', archive, 'base64')}`
  const dist = { tarball: url + file, shasum: hash('sha1', archive), integrity }
  const versions = { '1.0.0': { ...manifest, dist } }
  const time = { '1.0.0': '2020-01-01T00:00:00.000Z' }
  return {
    [`${base}/${name}`]: JSON.stringify({ name, 'dist-tags': { latest: '1.0.0' }, versions, time }),
    [file]: archive,
  }
}

function pythonPackage() {
  const info = 'shout-1.0.0.dist-info'
  const wheel = packed('zip', {
    'shout.py': 'def shout(text):\n    return text.upper()\n',
    [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: shout\nVersion: 1.0.0\n',
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: `shout.py,,\n${info}/METADATA,,\n${info}/WHEEL,,\n${info}/RECORD,,\n`,
  })
  const file = 'shout-1.0.0-py3-none-any.whl'
  return {
    '/simple/shout/': `<!DOCTYPE html><a href="/files/${file}#sha256=${hash('sha256', wheel)}">${file}</a>`,
    [`/files/${file}`]: wheel,
  }
}

function goPackage() {
  const [base, mod] = ['/go/example.test/shout/@v', 'module example.test/shout\n']
  return {
    [`${base}/list`]: 'v1.0.0\n',
    [`${base}/v1.0.0.info`]: '{"Version":"v1.0.0"}',
    [`${base}/v1.0.0.mod`]: mod,
    [`${base}/v1.0.0.zip`]: packed('zip', {
      'example.test/shout@v1.0.0/go.mod': mod,
      'example.test/shout@v1.0.0/shout.go': 'package shout\n\nconst Hello = "HELLO"\n',
    }),
  }
}

function crate(url) {
  const archive = packed('tar', {
    'shout-1.0.0/Cargo.toml': '[package]\nname = "shout"\nversion = "1.0.0"\n',
    'shout-1.0.0/src/lib.rs': 'pub const HELLO: &str = "HELLO";\n',
  })
  const entry = { name: 'shout', vers: '1.0.0', deps: [], features: {}, cksum: hash('sha256', archive) }
  return {
    '/cargo/config.json': JSON.stringify({ dl: `${url}/crates` }),
    '/cargo/sh/ou/shout': JSON.stringify(entry),
    '/crates/shout/1.0.0/download': archive,
  }
}

/** `served` are the paths that it has answered. `@shop/shout` is only in the registry at /scoped. */
export async function serveShout() {
  const served: string[] = []
  const { url } = await serve((hit) => {
    const asked = decodeURIComponent(hit.url.split('?')[0])
    const body = files[asked]
    if (!body) return { status: 404 }
    served.push(asked)
    const text = String(body).startsWith('<') ? 'text/html' : 'application/json'
    const type = Buffer.isBuffer(body) ? 'application/octet-stream' : text
    return { headers: { 'content-type': type, 'content-length': body.length }, body }
  })
  const { host } = new URL(url)
  const files = {
    ...npmPackage(url, '/npm', 'shout'),
    ...npmPackage(url, '/scoped', '@shop/shout'),
    ...pythonPackage(),
    ...goPackage(),
    ...crate(url),
  }
  return { url, host, served }
}
