// The Claude Agent SDK with its own Read as its only tool, and no compaction. It stores nothing.
// Its loop runs in a program of its own, so a shell around that prints the CPU of it and its children.
import { spawn } from 'node:child_process'
import { query } from '@anthropic-ai/claude-agent-sdk'

const [folder, model] = process.argv.slice(2)
const SWITCHED_OFF = [
  'CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC',
  'DISABLE_TELEMETRY',
  'DISABLE_ERROR_REPORTING',
  'DISABLE_AUTOUPDATER',
  'CLAUDE_CODE_DISABLE_ATTACHMENTS',
  'CLAUDE_CODE_DISABLE_AUTO_MEMORY',
  'CLAUDE_CODE_DISABLE_CLAUDE_MDS',
  'CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS',
  'DISABLE_COMPACT',
]

const options = {
  model,
  cwd: folder,
  tools: ['Read'],
  allowedTools: ['Read'],
  permissionMode: 'dontAsk',
  settingSources: [],
  skills: [],
  strictMcpConfig: true,
  persistSession: false,
  env: {
    ...process.env,
    ...Object.fromEntries(SWITCHED_OFF.map((name) => [name, '1'])),
    // Whatever it might still send elsewhere goes to the stand-in, which passes nothing on.
    HTTPS_PROXY: process.env.ANTHROPIC_BASE_URL,
    HTTP_PROXY: process.env.ANTHROPIC_BASE_URL,
    NO_PROXY: '127.0.0.1',
  },
  spawnClaudeCodeProcess: ({ command, args, cwd, env }) =>
    spawn('/bin/sh', ['-c', '"$@" 3>&- && times >&3', 'sh', command, ...args], {
      cwd,
      env,
      stdio: ['pipe', 'pipe', 'inherit', process.stdout],
    }),
}
for await (const message of query({ prompt: 'Read every file.', options }))
  if (message.type === 'result' && message.is_error) throw new Error(message.result)
