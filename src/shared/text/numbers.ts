export const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0)

/** For JSON, without the dust that adding binary fractions leaves. */
export const roundedUsd = (usd: number): number => Number(usd.toFixed(8))
