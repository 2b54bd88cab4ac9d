// The part of the console's API that exports a run and opens a saved log.
export const SHARING_API = {}
