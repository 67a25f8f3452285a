// Counts of what was tried, and what failed.
export class Tally {
  counts: Record<string, number> = {}
  failures: string[] = []

  count(kind: string, more = 1) {
    this.counts[kind] = (this.counts[kind] ?? 0) + more
  }

  async attempt(name: string, action: () => Promise<unknown> | unknown) {
    try {
      await action()
    } catch (error) {
      const code = error.code && error.code !== 'ERR_ASSERTION' ? `${error.code}: ` : ''
      this.failures.push(`${name}: ${code}${error.message}`)
    }
  }
}

/** Seeded numbers in [0, 1), by mulberry32. */
export function randomFrom(seed: number) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0
    let mixed = Math.imul(seed ^ (seed >>> 15), seed | 1)
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61)
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32
  }
}

export function pick<T>(items: readonly T[], random: () => number) {
  return items[Math.floor(random() * items.length)]
}

/** At most `most` of the items, in their order. */
export function sample<T>(items: T[], most: number, random: () => number) {
  let wanted = most
  return items.filter((_, at) => random() * (items.length - at) < wanted && wanted-- > 0)
}
