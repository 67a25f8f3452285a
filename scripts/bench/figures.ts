export interface Plan {
  rounds: number
  /** Paths of the peers that are not on every machine. */
  newGit?: string
  jj?: string
  /** The real project's command for an offline install. */
  install?: string
}

/** The most rounds that a slow part takes. */
export const SLOW_ROUNDS = 3

/** Each measurement's samples, by name. */
export class Figures {
  private readonly samples = new Map<string, number[]>()

  add(name: string, value: number): void {
    this.samples.set(name, [...(this.samples.get(name) ?? []), value])
  }

  /** The median; NaN if it was not measured. */
  get(name: string): number {
    const sorted = this.samples.get(name)?.toSorted((a, b) => a - b) ?? []
    return ((sorted[(sorted.length - 1) >> 1] ?? NaN) + (sorted[sorted.length >> 1] ?? NaN)) / 2
  }

  names(): string[] {
    return [...this.samples.keys()]
  }

  /** Takes each median of another run as one sample. */
  addMedians(other: Figures, prefix = ''): void {
    for (const name of other.names()) this.add(prefix + name, other.get(name))
  }

  /** Runs `round` so many times, after warm-up rounds whose samples are dropped. */
  async repeat(
    rounds: number,
    warmUps: number,
    round: (record: Recorder) => Promise<void>,
  ): Promise<void> {
    for (let count = -warmUps; count < rounds; count++) {
      await round((name, value) => void (count >= 0 && this.add(name, value)))
    }
  }
}

export type Recorder = (name: string, value: number) => void

export async function timed<T>(action: () => Promise<T>): Promise<{ ms: number; value: T }> {
  const start = performance.now()
  const value = await action()
  return { ms: performance.now() - start, value }
}
