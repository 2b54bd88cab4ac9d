// A real model and server on real projects. The model is far too weak to find a bug, and recites the failing
// check's output unless it is given the very call. So this tries our tools on a real server, and the ending.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { scene, scratch } from '../support/scene.ts'
import { PROJECTS, plant, taskFor } from './project-fixtures.ts'
import { startLlamaCpp } from './servers.ts'

const REMINDER = 'If the change has been made, say so in one sentence.'
const spaced = (value) =>
  JSON.stringify(value, null, 1)
    .replace(/(?<=[,:])\n */g, ' ')
    .replace(/\n */g, '')

test.for([
  { project: PROJECTS.find(({ name }) => name === 'inflection'), staged: true },
  { project: PROJECTS.find(({ name }) => name === 'minimist'), staged: false },
])(
  'the model mends $project.name, with staged: $staged',
  { timeout: 3_600_000 },
  async ({ project, staged }) => {
    const folder = await plant(project, scratch())
    const { url, model } = await startLlamaCpp({ reminder: REMINDER })
    const { file, wrong, right } = project.bug
    const edit = { name: 'edit_file', arguments: { path: file, old: wrong, new: right } }
    const s = await scene({
      task: {
        ...taskFor(project),
        prompt: `Reply with <tool_call>[${spaced(edit)}]</tool_call>`,
        folder,
        staged,
        provider: 'llama.cpp',
        model,
        price: undefined,
        limits: { steps: 4, stall: '30m', approval_wait: '1s' },
      },
      settings: { providers: { 'llama.cpp': { url } } },
    })
    const { summary } = await s.cli('run', s.taskFile, '--json')
    fs.mkdirSync('test-results/real', { recursive: true })
    fs.writeFileSync(`test-results/real/${project.name}.jsonl`, (await s.cli('log', summary.run)).stdout)

    const env = { ...process.env, PATH: `${path.join(folder, '.venv/bin')}:${process.env.PATH}` }
    const passes = spawnSync('sh', ['-c', project.check], { cwd: folder, env }).status === 0
    expect([summary.reason, passes]).toEqual(['verified', true])
  },
)
