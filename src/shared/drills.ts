export const DRILLS_API = {}
