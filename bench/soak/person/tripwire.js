// Loaded into a command that is to be killed. A kill from outside comes too late on a busy machine.
import { z } from 'zod'
import { watchMoments } from './moments.js'

const plan = z
  .object({ folders: z.array(z.string()), moments: z.number() })
  .parse(JSON.parse(process.env.SOAK_KILL ?? ''))
watchMoments(plan.folders, () => {
  if (plan.moments-- === 0) process.kill(process.pid, 'SIGKILL')
})
