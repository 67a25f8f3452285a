// The two compiled libraries. Each is built once for a version, a platform and a Node ABI, and kept
// outside the checkout. A binding counts as present only if this Node loads it.
import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { availableParallelism, homedir, totalmem } from 'node:os'
import { dirname, join } from 'node:path'
import { installedVersion } from './dependencies.js'
import { say, SetupError, succeeds } from './steps.js'
import { FOR_COMPILING, FOR_NODEGIT, whatToInstall } from './system-packages.js'

/** @typedef {import('./system-packages.js').SystemPackage} SystemPackage */

const NODEGIT = {
  name: 'nodegit',
  binding: 'build/Release/nodegit.node',
  needs: FOR_NODEGIT,
  cost: 'it holds all of libgit2 and libssh2, and takes 3 to 5 minutes on two cores',
}
const SQLITE = {
  name: 'better-sqlite3',
  binding: 'build/Release/better_sqlite3.node',
  needs: FOR_COMPILING,
  cost: 'it holds all of SQLite, and takes a minute or two',
}
const TARGET = `node-v${process.versions.modules}-${process.platform}-${process.arch}`

/**
 * @param {string} root
 * @param {(needed: SystemPackage[]) => SystemPackage[]} obtain Returns those that it cannot get.
 */
export function provideNatives(root, obtain) {
  for (const { name, binding, needs, cost } of [NODEGIT, SQLITE]) {
    const folder = requireFolder(root, name)
    const installed = join(folder, binding)
    const cached = join(cacheFolder(), `${buildName(name, folder)}.node`)
    if (loads(installed)) {
      if (!existsSync(cached)) keep(installed, cached)
    } else if (loads(cached)) {
      copyAtomically(cached, installed)
    } else {
      const missing = obtain(needs)
      if (missing.length > 0) {
        throw new SetupError(`cannot compile ${name}: ${whatToInstall(missing)}, then try again`)
      }
      say(`compiling ${name}: ${cost}`)
      say(`this happens once; later clones and installs copy it from '${cacheFolder()}'`)
      compile(root, name, installed)
      keep(installed, cached)
    }
  }
}

/**
 * better-sqlite3's install script builds again whatever is there, unless its `prebuilds` folder
 * holds an archive of the binding.
 * @param {string} root
 */
export function offerAsPrebuild(root) {
  const folder = requireFolder(root, SQLITE.name)
  mkdirSync(join(folder, 'prebuilds'), { recursive: true })
  const archive = `prebuilds/${buildName(SQLITE.name, folder)}.tar.gz`
  succeeds(['tar', '-czf', archive, SQLITE.binding], { cwd: folder })
}

/**
 * @param {string} root
 * @param {string} name
 */
export function packageFolder(root, name) {
  const candidates = createRequire(join(root, 'package.json')).resolve.paths(name) ?? []
  return candidates.map((folder) => join(folder, name)).find(installedVersion)
}

/**
 * @param {string} root
 * @param {string} name
 */
function requireFolder(root, name) {
  const folder = packageFolder(root, name)
  if (!folder) throw new SetupError(`'${name}' is not installed; run 'npm install'`)
  return folder
}

/**
 * @param {string} name
 * @param {string} folder
 */
function buildName(name, folder) {
  return `${name}-v${installedVersion(folder)}-${TARGET}`
}

function cacheFolder() {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'git-hop-hyperion', 'native')
}

/**
 * In a process of its own, since a damaged library can crash the one that loads it.
 * @param {string} binding
 */
function loads(binding) {
  const probe = [process.execPath, '-e', 'require(process.argv[1])', binding]
  return existsSync(binding) && succeeds(probe, { env: { ...process.env, NODE_OPTIONS: '' } })
}

/**
 * @param {string} root
 * @param {string} name
 * @param {string} binding
 */
function compile(root, name, binding) {
  const folder = requireFolder(root, name)
  const nodeGyp = join(requireFolder(requireFolder(root, 'nodegit'), 'node-gyp'), 'bin/node-gyp.js')
  // Most builds of Node come with their headers, which saves node-gyp a download.
  const prefix = join(process.execPath, '..', '..')
  const headers = existsSync(join(prefix, 'include/node/node.h')) ? [`--nodedir=${prefix}`] : []
  const jobs = Math.max(1, Math.min(availableParallelism(), Math.floor(totalmem() / 2 ** 30)))
  const log = join(folder, 'compile.log')
  const command = [process.execPath, nodeGyp, 'rebuild', '--release', ...headers]
  const built = succeeds(['sh', '-c', '"$@" > "$0" 2>&1', log, ...command], {
    cwd: folder,
    env: { JOBS: String(jobs), ...process.env },
  })
  if (!built || !loads(binding)) {
    succeeds(['tail', '-n', '30', log], { stdio: ['ignore', 2, 2] })
    throw new SetupError(`compiling ${name} failed; the whole log is in '${log}'`)
  }
  rmSync(join(dirname(binding), 'obj.target'), { recursive: true, force: true })
}

/**
 * @param {string} binding
 * @param {string} cached
 */
function keep(binding, cached) {
  try {
    copyAtomically(binding, cached)
  } catch (error) {
    say(`cannot cache the build, so the next clone will compile it again: ${error}`)
  }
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
