import { expect, test } from 'vitest'
import { allBut } from '../../src/main/sandbox/toolchain.ts'
import { scratch, write } from '../support/scene.ts'

test('a folder of settings is shown whole, or around its secret', () => {
  const etc = scratch()
  write(etc, { 'fonts/a': '', 'java/net': '', 'java/management/access': '', 'java/management/password': '' })
  expect(allBut([`${etc}/java/management/password`], [`${etc}/fonts`, `${etc}/java`])).toEqual(
    ['fonts', 'java/management/access', 'java/net'].map((name) => `${etc}/${name}`),
  )
})
