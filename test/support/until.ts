import { setTimeout as sleep } from 'node:timers/promises'

const PATIENCE_MS = 120_000

export async function until(condition: () => unknown) {
  for (const deadline = Date.now() + PATIENCE_MS; !(await condition()); await sleep(10)) {
    if (Date.now() > deadline) throw new Error(`it never came to pass: ${condition}`)
  }
}
