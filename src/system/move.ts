import { execFileSync } from 'node:child_process'
import { renameSync, rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { syncFileSystem, syncPath, TEMPORARY_SUFFIX } from './durable.js'
import { errorCode } from './errors.js'

/**
 * Renames a file or a folder, also from one mount to another. `to` appears whole or not at all. A
 * kill after it has appeared can leave all or part of `from` behind.
 */
export function moveDurably(from: string, to: string): void {
  try {
    renameSync(from, to)
    syncPath(dirname(to))
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error
    const copy = to + TEMPORARY_SUFFIX
    rmSync(copy, { recursive: true, force: true })
    // Node's own `cp` mangles names that are not UTF-8.
    execFileSync('/bin/cp', ['-pPR', from, copy], {
      env: { LC_ALL: 'C' },
      // Codex's sandbox forbids the call with which Node closes a piped input.
      stdio: ['ignore', 'ignore', 'pipe'],
    })
    syncFileSystem(dirname(to))
    renameSync(copy, to)
    syncPath(dirname(to))
    rmSync(from, { recursive: true, force: true })
  }
}
