import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { Permissions } from '../../src/main/guards/permissions.ts'
import { BUILT_IN_TOOLS } from '../../src/main/tools/built-in.ts'
import { cdWithin } from '../../src/main/workspace/cd.ts'
import { call, scene, scratch, write } from '../support/scene.ts'

function judging(rules, cd?, isProtected = (_path) => false) {
  const never = () => false
  const permissions = new Permissions({
    tools: BUILT_IN_TOOLS,
    permissions: { allow: [], ask: [], deny: [], ...rules },
    isProtected,
    isPrivate: never,
    resolveGlob: (glob) => [glob],
  })
  return {
    command: (command, grants?) => permissions.judge('run_command', { kind: 'command', command, cd }, grants),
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

const NPM_TEST = { allow: ['run_command(npm test)'] }
const lines = (text) => text.trim().split(/\n\s*/)

test.each(
  lines(String.raw`
    npm test 2>&1
    2>/dev/null npm test >&2 </dev/null
    npm test &>/dev/null || true
    npm test |& tail -30
    npm test | tail -n +5 | head --lines=3 | cat -n | nl -ba
    npm test | grep -iE -A3 -B 2 'fail|err.*' --color=never
    npm test | grep -v -e a -e 'b c' | grep -- -x | wc -l
    npm test | cut -d: -f1 | sort -t, -k2,2nr | uniq -c | tr -d '\r'
    npm test | sed -n 1,40p | sed -n '/FAIL/,$p' | sed -E 's/[0-9]+ms//g;5q'
    set -o pipefail; npm test | tail; echo "exit $?"`),
)('beside an allowed command, %s needs no rule', (command) => {
  expect(judging(NPM_TEST).command(command).ruling).toBe('allow')
})

test.each([
  ...lines(String.raw`
    head pay.txt
    head -n 1 -- pay.txt
    tail -f
    tail < pay.txt
    grep -r canary
    grep -irn canary
    grep --recursive canary
    grep -d recurse canary
    grep -f pay.txt
    grep a pay.txt
    grep -e a pay.txt
    grep pay.txt -ea
    grep *
    grep [ab]
    grep {a,pay.txt}
    grep $X
    sort -o out
    sort -ro out
    sort --compress-program=sh
    uniq - out
    wc --files0-from=-
    cat - pay.txt
    sed -n 'w out'
    sed 1e
    sed '1r pay.txt'
    sed s/a/b/e
    sed 's/a/b/w out'
    sed 's/[/]/g;s/w x/y/'
    sed -i 1d
    sed -e 1p pay.txt
    sed -f script
    ./tail
    PATH=. tail
    tee out
    xargs cat
    constructor
    tail > out
    tail >&out
    tail > /dev/null/../../out
    tail 2>&1 >/dev/nullx`).map((filter) => `npm test | ${filter}`),
  ...lines(`
    tail -3
    true
    echo a | tail
    npm test; tail
    npm test; echo *
    npm test; echo $HOME
    npm test; echo a > b
    echo yes | npm test
    (echo yes) | npm test
    npm test $?
    CI=1 npm test`),
])('beside an allowed command or alone, %s asks', (command) => {
  expect(judging(NPM_TEST).command(command).ruling).toBe('ask')
})

test('a pattern allows only the variables that it spells out', () => {
  const { command } = judging({ allow: ['run_command(CI=1 make *)', 'run_command(ls*)'] })
  const tried = ['CI=1 make', 'CI=1 make a', 'CI=1 PATH=. make', 'CI=1 maker', 'ls=1 rm a', 'ls=1']
  expect(tried.filter((each) => command(each).ruling === 'allow')).toEqual(tried.slice(0, 2))
})

test('deny and ask rules catch what needs no allow rule', () => {
  const { command } = judging({ ...NPM_TEST, deny: ['run_command(tail *)'], ask: ['run_command(grep*)'] })
  expect(['tail', 'grep a'].map((each) => command(`npm test | ${each}`).ruling)).toEqual(['deny', 'ask'])
})

function project(isProtected?) {
  const root = scratch()
  write(root, { 'sub/deep/a': '', 'my app/a': '' })
  const links = { out: '..', in: 'sub/deep', top: '.', nowhere: '/nowhere/at/all' }
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, `${root}/${name}`)
  const allow = ['run_command(npm test)', 'run_command(./check.sh)']
  return judging({ allow }, cdWithin(root, '/home/me/shop'), isProtected)
}

test.each([
  ['cd sub &&', 'allow'],
  ['cd "my app" &&', 'allow'],
  ['cd my\\ app/ &&', 'allow'],
  ['cd /home/me/shop &&', 'allow'],
  ['cd /home/me/shop/sub; cd ..;', 'allow'],
  ['cd sub/deep && cd ../.. &&', 'allow'],
  ['cd in &&', 'allow'],
  ['cd mistyped &&', 'allow'],
  ['(cd sub && npm test) 2>&1 | tail;', 'allow'],
  ['cd &&', 'ask'],
  ['cd "" &&', 'ask'],
  ['cd .. &&', 'ask'],
  ['cd sub/../.. &&', 'ask'],
  ['cd ~ &&', 'ask'],
  ['cd - &&', 'ask'],
  ['cd o* &&', 'ask'],
  ['cd /home/me/shop2 &&', 'ask'],
  ['cd /home/me/shop/.. &&', 'ask'],
  ['cd out &&', 'ask'],
  ['cd nowhere &&', 'ask'],
  ['cd top/../x &&', 'ask'],
  ['cd mistyped; cd ..;', 'ask'],
  ['npm test && cd sub; cd ..;', 'ask'],
  ['cd sub & cd ..;', 'ask'],
  ['(cd sub); cd ..;', 'ask'],
  ['cd sub || cd /;', 'ask'],
  ['CDPATH=/ cd usr &&', 'ask'],
])('%s npm test is %s', (start, ruling) => {
  expect(project().command(`${start} npm test`).ruling).toBe(ruling)
})

test("a cd is no allowed command, and no way to run a file of the agent's in place of a protected one", () => {
  const { command } = project((path) => ['check.sh', 'package.json', 'sub/package.json'].includes(path))
  const tried = ['cd sub && npm test', 'cd sub', 'cd sub && ./check.sh', 'cd "my app" && npm test']
  expect(tried.map((each) => command(each).ruling)).toEqual(['allow', 'ask', 'ask', 'ask'])
})

test.each([false, true])("a cd by the folder's own path does not ask (staged: %s)", async (staged) => {
  const s = await scene({
    files: { 'sub/a.txt': '' },
    task: { staged, permissions: { allow: ['run_command(ls)'] } },
    script: ({ n }) =>
      n > 1 ? { text: 'Done.' } : call('run_command', { command: `cd ${s.folder}/sub; ls 2>&1 | tail -3` }),
  })
  expect(await s.run()).toMatchObject({ reason: 'answered', flags: [] })
})

test.each([
  ['npx vitest run a.test.ts', 'npx vitest run'],
  ['git diff x 2>&1 | head', 'git diff'],
  ['CI=1 npm test -- x', 'CI=1 npm test'],
  ['npm run lint -- --fix', 'npm run lint'],
  ['uv run python -m pytest tests -q', 'uv run python -m pytest'],
  ['python3 tools/report.py march', 'python3 tools/report.py'],
  ['./build.sh --fast', './build.sh'],
  ['ls *', 'ls'],
  ['npm test && git status -s && cargo build', 'git status', 'cargo build'],
])('the like of %s is a prefix, which then allows it', (text, ...prefixes) => {
  const { command } = judging(NPM_TEST)
  const { like } = command(text)
  expect(like).toBe(prefixes.map((prefix) => `run_command(${prefix} *)`).join(', '))
  expect(command(text, [like]).ruling).toBe('allow')
})

test.each(
  lines(`
    sh build.sh
    bash -c ls
    node -e 1
    python3 -c 1
    env ls
    timeout 5 ls
    npx rimraf dist
    npx -y cowsay
    uv run sh a
    /bin/rm a
    mv a b
    sed -i 1d a
    git reset --hard
    git clean -fd
    git checkout a
    git push
    git -C a diff
    git
    make
    make clean
    npm run db:reset
    npm exec
    ls > out
    ls && rm a
    cd / && ls`),
)('the like of %s is that very command', (text) => {
  const { command } = judging(NPM_TEST)
  const { like } = command(text)
  expect(like).toBe(`run_command(${text})`)
  const others = [`${text} b`, `${text}; ${text}`]
  expect([text, ...others].map((each) => command(each, [like]).ruling)).toEqual(['allow', 'ask', 'ask'])
})

test.each([
  ['git diff', 'allow'],
  ['git diff b | tail -3', 'allow'],
  ['git difftool', 'ask'],
  ['git diff; ls', 'ask'],
  ['git diff > a', 'ask'],
  ['git diff $(ls)', 'ask'],
  ['GIT_PAGER=sh git diff', 'ask'],
  ['git diff --output=a', 'ask'],
  ['git diff | sort', 'ask'],
  ['git diff secrets', 'deny'],
])('with git diff granted, %s is %s', (text, ruling) => {
  const { command } = judging({
    ask: ['run_command', 'run_command(* --output*)', 'run_command(sort*)'],
    deny: ['run_command(* secrets)'],
  })
  expect(command(text, [command('git diff a').like]).ruling).toBe(ruling)
})

test('a grant of one command with a star in it, as 0.1.0 made them, covers no other', () => {
  const { command } = judging({})
  const grants = ['run_command(ls \\*)', 'run_command(a), run_command(ls \\*)']
  expect(['ls *', 'ls a'].map((each) => command(each, grants).ruling)).toEqual(['allow', 'ask'])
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
      // With a socket for its input, bash would read the user's own start-up file.
      const { stderr } = spawnSync('bash', ['--norc', '-c', text], { cwd: folder, encoding: 'utf8' })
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
