export const EVALS_API = {}
