// Provides nodegit's binding where that can be done. Without it, Git's plumbing does the same work.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { compile } from './compile.js'
import { CACHE, cachedBinding, syncWithCache } from './native-cache.js'
import { say } from './steps.js'
import { FOR_NODEGIT, installMissing, whatToInstall } from './system-packages.js'

/** From this version on, V8 lacks calls that nodegit makes. */
const FIRST_UNSUPPORTED_NODE = 26

/**
 * @param {string} root
 * @param {{ mayCompile: boolean }} options
 */
export function provideNodegit(root, { mayCompile }) {
  const folder = join(root, 'node_modules', 'nodegit')
  const cached = cachedBinding(folder)
  const isReady = () => syncWithCache(join(folder, 'build/Release/nodegit.node'), cached)
  /** @param {string} reason */
  const goWithout = (reason) => say(`using Git's plumbing in place of nodegit: ${reason}`)

  if (isReady()) return
  if (parseInt(process.versions.node) >= FIRST_UNSUPPORTED_NODE) {
    return goWithout(`it does not compile on Node ${FIRST_UNSUPPORTED_NODE} or newer`)
  }
  if (!mayCompile) return goWithout("it is not compiled yet, which 'npm run setup' does")

  const note = `${cached}.failed`
  const failure = existsSync(note) ? readFileSync(note, 'utf8') : build(folder, isReady)
  if (failure === undefined) return
  try {
    mkdirSync(CACHE, { recursive: true })
    writeFileSync(note, failure)
    goWithout(`${failure}; to try again, delete '${note}'`)
  } catch {
    goWithout(failure)
  }
}

/**
 * @param {string} folder
 * @param {() => boolean} isReady
 * @returns {string | undefined} Why it failed.
 */
function build(folder, isReady) {
  const missing = installMissing(FOR_NODEGIT)
  if (missing.length > 0) return `to compile it, ${whatToInstall(missing)}`
  say(
    'compiling nodegit: it holds all of libgit2 and libssh2, and takes 3 to 5 minutes on two cores',
  )
  say(`this happens once; later clones copy it from '${CACHE}'`)
  const log = compile(folder)
  return isReady() ? undefined : `compiling it failed, as '${log}' shows`
}
