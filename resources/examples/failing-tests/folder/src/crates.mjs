const OYSTERS_PER_CRATE = 48

export const cratesFor = (oysters) => Math.floor(oysters / OYSTERS_PER_CRATE)
