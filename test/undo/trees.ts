import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { onTestFinished } from 'vitest'
import { call, scene } from '../support/scene.ts'

export const put = (path, content) => call('write_file', { path, content })
export const sh = (command) => call('run_command', { command })
export const names = (entries) => entries.map(({ path }) => path).toSorted()

/** Everything about a folder that undo promises to keep. Names are bytes, shown as Latin-1. */
export function treeOf(root, prefix = '') {
  const at = (name) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(name, 'latin1')])
  const tree = {}
  for (const name of fs.readdirSync(at(prefix), 'latin1')) {
    const path = prefix + name
    const stats = fs.lstatSync(at(path))
    const mode = (stats.mode & 0o7777).toString(8)
    if (stats.isSymbolicLink()) tree[path] = `link ${fs.readlinkSync(at(path), 'latin1')}`
    else if (stats.isDirectory()) Object.assign(tree, { [path]: `folder ${mode}` }, treeOf(root, `${path}/`))
    else if (!stats.isFile()) tree[path] = 'special'
    else
      tree[path] = `file ${mode} ${createHash('sha1')
        .update(fs.readFileSync(at(path)))
        .digest('hex')}`
  }
  return tree
}

/** A scene whose agent may delete and run commands unasked. `setUp` is a shell script run in its folder. */
export async function freeScene({ task = {}, setUp = '', ...rest } = {}) {
  const s = await scene({
    task: { permissions: { allow: ['run_command', 'delete_file'] }, ...task },
    ...rest,
  })
  onTestFinished(() => void execFileSync('chmod', ['-R', 'u+rwX', s.root]))
  const shell = (command) => execFileSync('sh', ['-ec', command], { cwd: s.folder, encoding: 'utf8' })
  shell(setUp)
  return { ...s, shell, tree: () => treeOf(s.folder) }
}

/** Halts after `steps`, so that nothing is applied. */
export const stagedFor = (steps) => ({ staged: true, limits: { steps } })
