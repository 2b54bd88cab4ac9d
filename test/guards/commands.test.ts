import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Permissions } from '../../src/main/guards/permissions.ts'
import { BUILT_IN_TOOLS } from '../../src/main/tools/built-in.ts'
import { scratch } from '../support/scene.ts'

function judging(rules) {
  const never = () => false
  const permissions = new Permissions({
    tools: BUILT_IN_TOOLS,
    permissions: { allow: [], ask: [], deny: [], ...rules },
    isProtected: never,
    isPrivate: never,
    resolveGlob: (glob) => [glob],
  })
  return {
    command: (command, grants?) => permissions.judge('run_command', { kind: 'command', command }, grants),
    request: (method, url) => permissions.judge('http_request', { kind: 'request', method, url }).ruling,
  }
}

test.each([
  ['npm test', 'allow'],
  ["npm   'test' -- --grep 'a; b'", 'allow'],
  ['ls *.txt && npm test | ls', 'allow'],
  ['npm test # && rm a', 'allow'],
  ['make > log', 'allow'],
  ['npm install', 'ask'],
  ['npm test & rm a', 'ask'],
  ['npm test 2> a', 'ask'],
  ['ls "$(rm a)"', 'ask'],
  ['ls `rm a`', 'ask'],
  ['ls $HOME', 'ask'],
  ['ls <(rm a)', 'ask'],
  ['PATH=. ls', 'ask'],
  ['ls() { rm a; }; ls', 'ask'],
  ['ls "unclosed', 'ask'],
  ['"npm test"', 'ask'],
  ['', 'ask'],
])('with some commands allowed, %j is %s', (command, ruling) => {
  expect(
    judging({ allow: ['run_command(npm test*)', 'run_command(ls*)', 'run_command(make > log)'] }).command(
      command,
    ).ruling,
  ).toBe(ruling)
})

test.each([
  ['git push', 'deny'],
  ['ls; /usr/bin/git  "push" origin', 'deny'],
  ['echo $(git push)', 'deny'],
  ['A=1 env B=2 git push', 'deny'],
  ['bash -c "cd x && git push"', 'deny'],
  ['for i in 1; do g\\it push; done', 'deny'],
  ['git $VERB', 'ask'],
  ['echo git push > notes', 'allow'],
])('with one command denied, %j is %s', (command, ruling) => {
  expect(judging({ allow: ['run_command'], deny: ['run_command(git push *)'] }).command(command).ruling).toBe(
    ruling,
  )
})

test('a granted rule covers that very command, and never a denied one', () => {
  const { command } = judging({ ask: ['run_command'], deny: ['run_command(rm*)'] })
  const { like } = command('ls *')
  expect(like).toBe('run_command(ls \\*)')
  expect([command('ls *', [like]).ruling, command('ls a', [like]).ruling]).toEqual(['allow', 'ask'])
  expect(command('rm a', ['run_command(rm a)']).ruling).toBe('deny')
})

test('whatever an allow rule for echo lets through, bash runs nothing else and writes nothing', async () => {
  const folder = scratch()
  const { command } = judging({ allow: ['run_command(echo *)'] })
  const piece = fc.constantFrom(
    ...' , ,a,echo , touch x , touch x ,>x'.split(','),
    ..."; & && | \n \r \" ' ` \\ # $( ) ( { } $' ${a:- <<a <( $[ ] ! *".split(' '),
  )
  let allowed = 0
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 8 }), async (pieces) => {
      const text = `echo ${pieces.join('')}`
      if (command(text).ruling !== 'allow') return
      allowed += 1
      const { stderr } = spawnSync('bash', ['-c', text], { cwd: folder, encoding: 'utf8' })
      expect([fs.readdirSync(folder), stderr.includes('not found')]).toEqual([[], false])
    }),
    { seed: 3, numRuns: 1500 },
  )
  expect(allowed).toBeGreaterThan(100)
})

test.each([
  ['GET', 'https://v.example/api/orders', 'allow'],
  ['POST', 'https://v.example/api/notes/1', 'allow'],
  ['DELETE', 'https://v.example/api/notes/1', 'ask'],
  ['GET', 'https://v.example/api/admin', 'deny'],
  ['GET', 'https://v.example/api//%41dmin/?a=1', 'deny'],
  ['GET', 'https://v.example/api;v=1%5C%2561dmin', 'deny'],
  ['PUT', 'https://v.example/api/orders', 'deny'],
])('%s %s is %s', (method, url, ruling) => {
  const rules = {
    allow: ['http_request(POST https://v.example/api/notes/*)'],
    deny: ['http_request(https://v.example/api/admin)', 'http_request(PUT)'],
  }
  expect(judging(rules).request(method, url)).toBe(ruling)
})
