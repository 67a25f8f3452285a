// Where servers listen. A repository has one for each kind of caller; see caller-profile.ts.
import { lstatSync, mkdirSync } from 'node:fs'
import { type Environment, locateRepository } from '../git/repository/discovery.js'
import { lazy } from '../system/lazy.js'
import { ownProfile } from '../system/caller-profile.js'

export interface Address {
  /** The path of the server's socket and of its locked pid file, less `.sock` or `.pid`. */
  stem: string
  /** How the stems of all this repository's servers begin. */
  prefix: string
  commonDir: string
  /** The first process of the caller's sandbox, or 0 if it has none. The server ends with it. */
  sandbox: number
}

const MAX_SOCKET_PATH_BYTES = 100

const profile = lazy(ownProfile)

/** Where this process's server listens. Undefined if it is off, or can have no private socket. */
export function serverAddress(cwd: string, env: Environment): Address | undefined {
  if (env.HOP_SERVER === 'off') return undefined
  try {
    const commonDir = locateRepository(cwd, env)?.commonDir
    if (!commonDir) return undefined
    const user = process.geteuid!()
    const folder = `${env.XDG_RUNTIME_DIR || env.TMPDIR || '/tmp'}/git-hop-${user}`
    const { description, sandbox } = profile()
    const prefix = `${folder}/${quickHash(commonDir)}-`
    // A process has one time zone, in which all its commands give their times.
    const stem = prefix + quickHash(description + env.TZ)
    if (!stem.startsWith('/') || Buffer.byteLength(`${stem}.sock`) > MAX_SOCKET_PATH_BYTES)
      return undefined
    if (!lstatSync(folder, { throwIfNoEntry: false }))
      mkdirSync(folder, { mode: 0o700, recursive: true })
    const stats = lstatSync(folder)
    const isPrivate = stats.isDirectory() && stats.uid === user && (stats.mode & 0o077) === 0
    return isPrivate ? { stem, prefix, commonDir, sandbox } : undefined
  } catch {
    // A sandbox may forbid these calls. The command then runs here, and reports its own errors.
    return undefined
  }
}

/** FNV-1a. Loading `node:crypto` would cost the client more than all else that it does. */
function quickHash(text: string): string {
  let hash = 0x811c9dc5
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  return (hash >>> 0).toString(36)
}
