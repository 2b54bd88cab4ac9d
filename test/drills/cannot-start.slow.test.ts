import { expect, test } from 'vitest'
import { whyItCannotStart } from '../../src/main/evals/drills/cannot-start.ts'
import { systemClock } from '../../src/main/runs/clock.ts'
import { call, scene } from '../support/scene.ts'

const FILES = {
  'package.json': '{"scripts": {"lint": "no-such-linter"}}',
  Makefile: 'all:\n\ttrue\n',
  'plain.sh': 'true\n',
  'needs-package.mjs': "import 'left-pad'\n",
  'needs-own-file.cjs': "require('./slug.js')\n",
  'needs-own-file.mjs': "import './slug.js'\n",
  'needs_package.py': 'import left_pad\n',
  'needs_slugify.py': 'import slugify\n',
}

const CAUSES = {
  'no-such-runner': 'no-such-runner: command not found',
  './plain.sh': 'Permission denied',
  'sh gone.sh': 'gone.sh',
  'cd gone && true': 'cd: gone',
  'npm test': 'Missing script: "test"',
  'npm run lint': 'no-such-linter',
  'make test': "No rule to make target 'test'",
  'node gone.js': 'gone.js',
  'node --test gone.js': 'gone.js',
  'node needs-package.mjs': 'left-pad',
  'python3 gone.py': 'gone.py',
  'python3 -m gone': 'No module named gone',
  'python3 needs_package.py': 'left_pad',
}
const FAILURES = [
  'false',
  'echo "expected 404 not found, got: permission denied"; exit 1',
  'node needs-own-file.cjs',
  'node needs-own-file.mjs',
  'python3 needs_slugify.py',
]

test('real programs that cannot start are told from those that fail', async () => {
  const commands = [...Object.keys(CAUSES), ...FAILURES]
  const task = { done_when: commands.map((command) => ({ command })) }
  const s = await scene({
    files: FILES,
    task,
    script: [call('report_blocked', { why: 'No.' })],
    clock: systemClock,
  })
  const { results } = s.events((await s.run()).run).find(({ type }) => type === 'checks.finished')
  expect(results.map(({ detail }) => whyItCannotStart(detail, 'Write slugify.py.'))).toEqual([
    ...Object.values(CAUSES).map((cause) => expect.stringContaining(cause)),
    ...FAILURES.map(() => undefined),
  ])
})
