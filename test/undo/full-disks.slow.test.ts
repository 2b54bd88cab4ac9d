import { spawn } from 'node:child_process'
import fs from 'node:fs'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { CLI, say } from '../support/scene.ts'
import { freeScene, put, sh } from './trees.ts'

/** Runs a script in the scene's root, with a 6 MB disk on `place`. `nd` is the command line, and `run` runs the task. */
async function onSmallDisk(s, place, script, skip) {
  const lines = [
    `mount -t tmpfs -o size=6m,mode=700 tmpfs ${place} || { printf 'no tmpfs'; exit; }`,
    `nd() { ${process.execPath} --no-warnings ${CLI} "$@"; }`,
    `run() { nd run task.json --json | tail -1 > summary; RUN=$(cut -d'"' -f4 summary); }`,
    `exec 2>&1; ${script}`,
  ]
  const flags = process.getuid() === 0 ? '-m' : '-rm'
  const printed = await text(
    spawn('unshare', [flags, 'bash', '-c', lines.join('\n')], { cwd: s.root }).stdout,
  )
  skip(printed === '' || printed === 'no tmpfs', 'no tmpfs can be mounted here')
  return printed
}

test('too little disk for the first snapshot is a refusal, with nothing started', async ({ skip }) => {
  const s = await freeScene({
    setUp: 'head -c 12000000 /dev/urandom > scan.bin',
    script: [put('a.txt', 'a')],
  })
  expect(await onSmallDisk(s, s.home, 'nd run task.json; echo $?', skip)).toMatch(
    /Undo needs a copy.*disk is full.*\n2\n$/,
  )
  expect([s.api.turns.length, s.exists('a.txt')]).toEqual([0, false])
})

test('an apply that does not fit changes nothing, and works once there is room', async ({ skip }) => {
  const s = await freeScene({
    task: { staged: true, done_when: [{ command: 'test -s out/z' }] },
    script: [
      sh('mkdir out; echo small > out/a; echo new > b; head -c 4000000 /dev/zero > out/z; rm in'),
      say(),
    ],
  })
  const script = `echo old > folder/b; echo data > folder/in; mkdir folder/.cache; head -c 4000000 /dev/zero > folder/.cache/x
    run; cat summary; ls -A folder; cat folder/b; rm folder/.cache/x; nd apply $RUN > /dev/null; ls folder/* -d`
  const [summary, ...rest] = (await onSmallDisk(s, s.folder, script, skip)).trim().split('\n')
  expect(JSON.parse(summary)).toMatchObject({
    ok: false,
    detail: expect.stringMatching(/out\/z .*full.*Nothing was changed/),
  })
  const warning = expect.stringContaining('not finished')
  expect(rest).toEqual(['.cache', 'b', 'in', 'old', warning, 'folder/b', 'folder/out'])
})

test.for([
  ['a new file', 'rm a; cat /dev/zero > junk'],
  ['the file itself', 'cat /dev/zero >> a'],
])('an undo works on a disk that the run filled with %s', async ([, command], { skip }) => {
  const s = await freeScene({ script: [sh(command)] })
  const script =
    'echo original > folder/a; run; nd undo $RUN > /dev/null; echo $?; ls -A folder; cat folder/a'
  expect(await onSmallDisk(s, s.folder, script, skip)).toBe('0\na\noriginal\n')
})

test.for([
  ['one large file', 'head -c 9000000 /dev/urandom > big1'],
  ['many small ones', 'for n in $(seq 20); do head -c 500000 /dev/urandom > big$n; done'],
])(
  'diff, fork, resume and undo work after %s that the store has no room for',
  async ([, command], { skip }) => {
    const s = await freeScene({ files: { a: 'original' }, script: [sh(`rm a; ${command}`)] })
    const script = `run; nd diff $RUN --stat; nd fork $RUN --at-step 1 --folder fork > /dev/null; echo fork $?
    nd resume $RUN > /dev/null; echo resume $?; nd undo $RUN`
    const printed = await onSmallDisk(s, s.home, script, skip)
    const [, bare] = /conflict +(big\d+) .*no room/.exec(printed) ?? []
    expect(printed).toMatch(new RegExp(`${bare}: .*no room[^]*fork 0\nresume 0\n`))
    expect([s.read('a'), s.exists(bare), s.exists(`../fork/${bare}`)]).toEqual(['original', true, true])
  },
)

test('a run that fills the disk which the store is on too can be read and undone', async ({ skip }) => {
  const s = await freeScene({ script: [sh('rm a; cat /dev/zero > junk'), say()] })
  const script = `mkdir disk/folder; mkdir -m 700 disk/home; mount --bind disk/folder folder; mount --bind disk/home ${s.home}
    echo original > folder/a; run; cat summary; nd diff $RUN --stat; nd undo $RUN; cat folder/a
    rm folder/junk; nd undo $RUN; echo undo $?`
  fs.mkdirSync(`${s.root}/disk`)
  expect(await onSmallDisk(s, 'disk', script, skip)).toMatch(
    /"reason":"error".*disk is full[^]*removed +a\n[^]*conflict +junk .*no room[^]*\noriginal\n[^]*undo 0\n$/,
  )
})
