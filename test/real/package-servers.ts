// Package servers on loopback, for `npx` and `uvx`.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { packagePath } from '../../src/main/package-paths.ts'
import { serve } from '../support/server.ts'
import { cached } from './install.ts'

const readJson = (...names) => JSON.parse(fs.readFileSync(packagePath(...names), 'utf8'))

/** Serves the packages that this project has installed. `seenAt` is its address from behind a proxy. */
export async function npmRegistry(seenAt?: string) {
  const places = Object.keys(readJson('package-lock.json').packages).filter((place) =>
    fs.existsSync(packagePath(place)),
  )
  const server = await serve(({ url }) => {
    const tarball = places[Number(/^\/(\d+)\.tgz$/.exec(url)?.[1])]
    if (tarball) {
      const args = [
        '-cz',
        '--exclude=node_modules',
        '-C',
        packagePath(path.dirname(tarball)),
        path.basename(tarball),
      ]
      return { body: execFileSync('tar', args, { maxBuffer: 100_000_000 }) }
    }
    const name = decodeURIComponent(url.slice(1))
    const versions = places.flatMap((place, n) =>
      place.endsWith(`node_modules/${name}`)
        ? [{ ...readJson(place, 'package.json'), dist: { tarball: `${seenAt ?? server.url}/${n}.tgz` } }]
        : [],
    )
    if (versions.length === 0) return { status: 404 }
    const byVersion = Object.fromEntries(versions.map((each) => [each.version, each]))
    return {
      body: JSON.stringify({ name, 'dist-tags': { latest: versions[0].version }, versions: byVersion }),
    }
  })
  return server
}

/** Serves these requirements and all that they need, which pip downloads once. */
export async function pythonIndex(requirements: string[]) {
  const wheels = await cached(requirements.join('+'), async (staging) => {
    execFileSync('python3', [
      '-m',
      'pip',
      'download',
      '--quiet',
      '--only-binary=:all:',
      '--dest',
      staging,
      ...requirements,
    ])
  })
  const files = fs.readdirSync(wheels)
  return serve(({ url }) => {
    const asked = decodeURIComponent(path.basename(url))
    if (files.includes(asked)) return { body: fs.readFileSync(path.join(wheels, asked)) }
    const own = files.filter((file) => file.toLowerCase().startsWith(`${asked.replaceAll('-', '_')}-`))
    return {
      headers: { 'content-type': 'text/html' },
      body: own.map((file) => `<a href="/${file}">${file}</a>`).join(''),
    }
  })
}
