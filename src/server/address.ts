// Where servers listen. A repository has one for each kind of caller; see caller-profile.ts.
import { lstatSync, mkdirSync } from 'node:fs'
import { type Environment, locateRepository } from '../git/repository/discovery.js'
import { lazy } from '../system/lazy.js'
import { ownIdentity } from './caller-profile.js'

export interface Address {
  /** With `.sock` or `.pid` added, the server's files. The server holds a lock on the second. */
  stem: string
  /** How the stems of all this repository's servers begin. */
  prefix: string
  commonDir: string
  /** The first process of the caller's sandbox, with which the server ends. Otherwise 0. */
  sandbox: number
}

const LONGEST_SOCKET_PATH = 100

const identity = lazy(ownIdentity)

/** This process's server for the repository. Undefined if there can be none that is only ours. */
export function serverAddress(cwd: string, env: Environment): Address | undefined {
  if (env.HOP_SERVER === 'off') return undefined
  try {
    const commonDir = locateRepository(cwd, env)?.commonDir
    if (!commonDir) return undefined
    const user = process.geteuid!()
    const folder = `${env.XDG_RUNTIME_DIR || env.TMPDIR || '/tmp'}/git-hop-${user}`
    const { description, sandbox } = identity()
    const prefix = `${folder}/${shortHash(commonDir)}-`
    // A process has one time zone, in which all its commands give their times.
    const stem = prefix + shortHash(description + env.TZ)
    if (!stem.startsWith('/') || Buffer.byteLength(`${stem}.sock`) > LONGEST_SOCKET_PATH)
      return undefined
    if (!lstatSync(folder, { throwIfNoEntry: false }))
      mkdirSync(folder, { mode: 0o700, recursive: true })
    const stats = lstatSync(folder)
    const isPrivate = stats.isDirectory() && stats.uid === user && (stats.mode & 0o077) === 0
    return isPrivate ? { stem, prefix, commonDir, sandbox } : undefined
  } catch {
    // As in a sandbox. The command runs in this process, and reports whatever concerns it.
    return undefined
  }
}

/** FNV-1a. Loading `node:crypto` would cost the client more than all else that it does. */
function shortHash(text: string): string {
  let hash = 0x811c9dc5
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  return (hash >>> 0).toString(36)
}
