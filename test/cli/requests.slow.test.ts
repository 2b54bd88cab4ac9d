import { expect, test } from 'vitest'
import { call, scene, write } from '../support/scene.ts'

test('the command line says what became of an approval, and shows a killed run’s request', async () => {
  const s = await scene({ files: { a: '1' }, script: [call('delete_file', { path: 'a' })] })
  const { child, done } = s.launch('run', s.taskFile)
  const { id, run } = await s.approval()
  write(s.folder, { a: 'changed' })
  expect((await s.cli('approve', id)).stdout).not.toMatch(/^Approved: Delete a\s*$/)

  const again = await s.approval()
  child.kill('SIGKILL')
  await done
  const { stdout } = await s.cli('approvals')
  for (const said of [again.id, s.folder, 'It asks again', `nightdesk resume ${run}`])
    expect(stdout).toContain(said)
  expect((await s.cli('report')).stdout).toContain('Its run was interrupted.')
  expect((await s.cli('approve', again.id)).stdout).toContain('Nothing happens until the run is resumed.')
  expect([(await s.cli('resume', run)).code, s.exists('a')]).toEqual([0, false])
})
