// The background service, as the console and the command line see it.
import { draft, method, path } from './method.ts'

export interface ServiceStatus {
  /** The system starts it. One that was started by hand is running and not installed. */
  installed: boolean
  running: boolean
  /** Null unless it is running. */
  pid: number | null
  version: string | null
  /** The unit, agent or task that `install` writes. */
  file: string
  /** Where the operator gives it variables. */
  variablesFile: string
  detail: string
  /** What stands in its way, each with the cure. */
  problems: string[]
}

export const SERVICE_API = {
  service: method({}).returns<ServiceStatus>(),
  /** Answers when it is running, or has had time to. */
  installService: method({}).returns<ServiceStatus>(),
  /** Runs that it started go on. */
  uninstallService: method({}).returns<ServiceStatus>(),
  /** What the task at `path`, or this draft of it, needs and the service lacks, each with the cure. */
  serviceLacks: method({ path: path.optional(), draft: draft.optional() }).returns<string[]>(),
}
