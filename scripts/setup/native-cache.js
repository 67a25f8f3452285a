// Compiled bindings, kept outside the checkout: one for each version, Node ABI and platform.
import { copyFileSync, existsSync, mkdirSync, renameSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, join } from 'node:path'
import { installedVersion } from './dependencies.js'
import { say, succeeds } from './steps.js'

const TARGET = `node-v${process.versions.modules}-${process.platform}-${process.arch}`

export const CACHE = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'git-hop-hyperion',
  'native',
)

/**
 * Where the cache keeps the binding of the package in `folder`.
 * @param {string} folder
 */
export function cachedBinding(folder, target = TARGET) {
  return join(CACHE, `${basename(folder)}-v${installedVersion(folder)}-${target}.node`)
}

/**
 * Copies a binding to or from the cache, whichever lacks it. False if neither has one that loads.
 * @param {string} installed
 * @param {string} cached
 */
export function syncWithCache(installed, cached) {
  if (loads(installed)) {
    try {
      if (!loads(cached)) copyAtomically(installed, cached)
    } catch (error) {
      say(`cannot cache the build, so other clones and the tarball go without it: ${error}`)
    }
    return true
  }
  if (!loads(cached)) return false
  copyAtomically(cached, installed)
  return true
}

/**
 * Tries it in a process of its own, since a damaged library can crash the one that loads it.
 * @param {string} binding
 */
function loads(binding) {
  const script = 'process.dlopen({ exports: {} }, process.argv[1], os.constants.dlopen.RTLD_NOW)'
  const env = { ...process.env, NODE_OPTIONS: '' }
  return existsSync(binding) && succeeds([process.execPath, '-e', script, binding], { env })
}

/**
 * @param {string} from
 * @param {string} to
 */
function copyAtomically(from, to) {
  mkdirSync(dirname(to), { recursive: true })
  copyFileSync(from, `${to}.${process.pid}`)
  renameSync(`${to}.${process.pid}`, to)
}
