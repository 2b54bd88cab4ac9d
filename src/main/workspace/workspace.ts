export interface Workspace {
  /** The task's folder, as a real path. */
  root: string
}
