// A user whose package managers know nothing of this machine's registries.
import os from 'node:os'
import path from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { scratch, write } from './scene.ts'

/** `files` are in the home folder, where pip's and uv's settings are `pip.conf` and `uv.toml`. */
export function usePackageSettings(files: Record<string, string>, env: Record<string, string> = {}): void {
  const home = scratch()
  write(home, { 'pip.conf': '', 'uv.toml': '', ...files })
  const own = {
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? path.join(os.homedir(), '.rustup'),
    HOME: home,
    npm_config_globalconfig: path.join(home, 'none'),
    PIP_CONFIG_FILE: path.join(home, 'pip.conf'),
    UV_CONFIG_FILE: path.join(home, 'uv.toml'),
  }
  for (const name of Object.keys(process.env))
    if (/^(p?npm_config_|YARN_|PIP_|UV_|POETRY_|GO|CARGO_|XDG_)|_proxy$/i.test(name))
      vi.stubEnv(name, undefined)
  for (const [name, value] of Object.entries({ ...own, ...env })) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}
