// Real clients in the sandbox, to HTTPS servers under a private authority that only tinyproxy leads to.
import { execFileSync, spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { expect, test } from 'vitest'
import { call, scene, scratch, write } from '../support/scene.ts'
import { serve } from '../support/server.ts'
import { PASSWORD, office } from './office.ts'

const SITE = 'https://cdn.office.test'
const WHEEL = 'crates-1.0-py3-none-any.whl'

/** Registries for npm, Python, Cargo and Go, and a Git repository, all as plain files. */
function shelf(): string {
  const root = scratch()
  const version = { name: 'crates', version: '1.0.0', dist: { tarball: `${SITE}/crates.tgz` } }
  write(root, {
    'package/package.json': JSON.stringify({ name: 'crates', version: '1.0.0' }),
    'package/index.js': 'console.log("12 crates")',
    'npm/crates': JSON.stringify({
      name: 'crates',
      'dist-tags': { latest: '1.0.0' },
      versions: { '1.0.0': version },
    }),
    'crates.py': 'print("12 crates")',
    'crates-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: crates\nVersion: 1.0\n',
    'crates-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'crates-1.0.dist-info/RECORD': '',
    'simple/crates/index.html': `<a href="/${WHEEL}">${WHEEL}</a>`,
    'crates-1.0.0/Cargo.toml': '[package]\nname = "crates"\nversion = "1.0.0"\n',
    'crates-1.0.0/src/lib.rs': '// 12 crates',
    'cargo/config.json': JSON.stringify({ dl: `${SITE}/{crate}.crate` }),
    'office.test/crates@v1.0.0/stock.go': '// 12 crates',
    'go/office.test/crates/@v/v1.0.0.info': JSON.stringify({ Version: 'v1.0.0' }),
    'go/office.test/crates/@v/v1.0.0.mod': 'module office.test/crates\n',
  })
  const make = `tar czf crates.tgz package && python3 -m zipfile -c ${WHEEL} crates.py crates-1.0.dist-info
    tar czf crates.crate crates-1.0.0
    python3 -c 'import sys, zipfile; zipfile.ZipFile(sys.argv[1], "w").write(sys.argv[2])' \\
      go/office.test/crates/@v/v1.0.0.zip office.test/crates@v1.0.0/stock.go
    cd package && git init -q && git add . && git -c user.name=a -c user.email=a@office.test commit -qm a
    git update-server-info`
  execFileSync('sh', ['-ec', make], { cwd: root })
  const cksum = createHash('sha256')
    .update(fs.readFileSync(path.join(root, 'crates.crate')))
    .digest('hex')
  write(root, {
    'cargo/cr/at/crates': JSON.stringify({ name: 'crates', vers: '1.0.0', deps: [], features: {}, cksum }),
  })
  return root
}

async function inOffice(commands: string[], env = {}) {
  const [proxy, root] = [await office(), shelf()]
  const files = await serve(({ url }) => {
    const file = path.join(root, url.replace(/\?.*/, '').replace(/\/$/, '/index.html'))
    const headers = { 'content-type': file.endsWith('.html') ? 'text/html' : 'application/octet-stream' }
    return fs.existsSync(file) ? { headers, body: fs.readFileSync(file) } : { status: 404 }
  })
  proxy.servers.cdn = files.url
  const s = await scene({
    task: { permissions: { allow: ['run_command'] }, commands: { hosts: [SITE, 'banned.office.test'] } },
    script: commands.map((command) => call('run_command', { command })),
    env: { RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'), ...proxy.env, ...env },
  })
  const { summary } = await s.cli('run', s.taskFile, '--json')
  expect(JSON.stringify(s.events(summary.run))).not.toContain(PASSWORD)
  return { proxy, texts: commands.map((_command, at) => s.resultsOf(at + 1)[0].text) }
}

test('curl, Node, git, npm and pip fetch from a listed host', async () => {
  const { texts } = await inOffice([
    `curl -sS ${SITE}/crates.py`,
    'curl -sS http://cdn.office.test/crates.py',
    `node -e "fetch('${SITE}/crates.py').then((answer) => answer.text()).then(console.log)"`,
    `git clone -q ${SITE}/package/.git /tmp/clone && node /tmp/clone`,
    `npm install --no-audit --registry ${SITE}/npm crates && node -e "require('crates')"`,
    `python3 -m venv .venv && .venv/bin/pip install -i ${SITE}/simple crates && .venv/bin/python -m crates`,
  ])
  for (const text of texts) expect(text).toContain('12 crates')
})

test.for([
  ['uv', `uv pip install -i ${SITE}/simple --target /tmp/py crates && python3 /tmp/py/crates.py`],
  [
    'cargo',
    `export CARGO_REGISTRIES_OFFICE_INDEX=sparse+${SITE}/cargo/; cargo new -q /tmp/app && cd /tmp/app &&
     cargo add --registry office crates && cargo vendor -q && cat vendor/crates/src/lib.rs`,
  ],
  [
    'go',
    `GOPROXY=${SITE}/go GOSUMDB=off go mod download office.test/crates@v1.0.0 &&
     cat "$(go env GOMODCACHE)"/office.test/*/stock.go`,
  ],
])('%s fetches from a listed host', async ([program, command], { skip }) => {
  skip(Boolean(spawnSync(program, ['help']).error), `${program} is not installed`)
  expect((await inOffice([command])).texts[0]).toContain('12 crates')
})

test("the office's proxy hears of no unlisted host, its refusals are explained, and its login stays outside", async () => {
  const { proxy, texts } = await inOffice([
    'curl -s https://vendor.office.test',
    'curl -s https://banned.office.test',
    'env | rev',
  ])
  expect(texts[0]).toContain('add vendor.office.test to commands.hosts')
  expect(texts[1]).toContain('answered 403 when asked for banned.office.test')
  expect(texts[2]).not.toContain(PASSWORD.split('').toReversed().join(''))
  expect(proxy.asked()).toEqual(['CONNECT banned.office.test:443'])
})

test('an authority that the operator does not trust is not trusted by a command', async () => {
  const { texts } = await inOffice([`curl -sS ${SITE}/crates.py`], { NODE_EXTRA_CA_CERTS: '' })
  expect(texts[0]).toContain('certificate')
})
