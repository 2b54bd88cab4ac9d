// A real model on real projects. It is far too weak to find a bug, so it is told what to change; what is tried
// is whether it can work from our prompts, tools and errors, and whether the ending is true of the folder.
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { scene, scratch } from '../support/scene.ts'
import { PROJECTS, plant, taskFor } from './project-fixtures.ts'
import { startLlamaCpp } from './servers.ts'

const REMINDER = 'If the change has been made, say so in one sentence.'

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
    const s = await scene({
      task: {
        ...taskFor(project),
        prompt: `Call edit_file with ${JSON.stringify({ path: file, old: wrong, new: right })} to fix the failing tests.`,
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
