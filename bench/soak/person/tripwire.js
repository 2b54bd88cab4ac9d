// Loaded into a command that is to be killed. A kill from outside comes too late on a busy machine.
import { watchMoments } from './moments.js'

/** @type {{ folders: string[], moments: number }} */
const plan = JSON.parse(process.env.SOAK_KILL ?? '')
watchMoments(plan.folders, () => {
  if (plan.moments-- === 0) process.kill(process.pid, 'SIGKILL')
})
