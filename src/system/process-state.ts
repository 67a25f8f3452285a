// What Linux's /proc says about one process. The thin client loads this, so it stays light.
import { readFileSync, readlinkSync } from 'node:fs'

/** The text of `/proc/PID/NAME`. Empty if there is no such file, as on other systems. */
export function procFile(pid: number | 'self', name: string): string {
  return ifVisible(() => readFileSync(`/proc/${pid}/${name}`, 'utf8')) ?? ''
}

/** Whether the process is stopped by a signal, such as SIGSTOP. */
export function isSuspended(pid: number): boolean {
  return /^State:\tT/m.test(procFile(pid, 'status'))
}

/** Names one of the process's namespaces. Undefined if that cannot be seen. */
export function namespaceOf(pid: number | 'self', kind: string): string | undefined {
  return ifVisible(() => readlinkSync(`/proc/${pid}/ns/${kind}`))
}

/** A zombie, which only waits for its parent to notice, has ended too. */
export function hasEnded(pid: number): boolean {
  return !ifVisible(() => process.kill(pid, 0)) || /^State:\tZ/m.test(procFile(pid, 'status'))
}

/** Undefined if `look` throws, as it does when a process is another user's or has just ended. */
export function ifVisible<T>(look: () => T): T | undefined {
  try {
    return look()
  } catch {
    return undefined
  }
}
