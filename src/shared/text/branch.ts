import type { MadeBranch } from '../api/runs.ts'
import { plural } from './format.ts'

export const shortCommit = (commit: string): string => commit.slice(0, 10)

export const describeBranch = ({ branch, commit, files, repository }: MadeBranch): string =>
  `Made the branch ${branch} in ${repository}: commit ${shortCommit(commit)} changes ${plural(files.length, 'file')}.`
