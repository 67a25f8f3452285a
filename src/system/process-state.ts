// What Linux's /proc says about one process. The thin client loads this, so it stays light.
import { readFileSync } from 'node:fs'

/** Empty if there is no such file, as on other systems. */
export function procFile(pid: number | 'self', name: string): string {
  return ifVisible(() => readFileSync(`/proc/${pid}/${name}`, 'utf8')) ?? ''
}

/** Stopped by a signal, such as SIGSTOP. */
export function isSuspended(pid: number): boolean {
  return /^State:\tT/m.test(procFile(pid, 'status'))
}

/** A zombie, which only waits for its parent to notice, has ended too. */
export function hasEnded(pid: number): boolean {
  return !ifVisible(() => process.kill(pid, 0)) || /^State:\tZ/m.test(procFile(pid, 'status'))
}

/** A process may belong to another user, or end while we look. */
export function ifVisible<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}
