import { accessSync, constants } from 'node:fs'
import { delimiter, join } from 'node:path'
import { say, succeeds } from './steps.js'

/** @typedef {{ name: string, present: () => boolean }} SystemPackage `name` is Debian's. */

const linux = process.platform === 'linux'

/** @type {SystemPackage[]} */
export const FOR_NODEGIT = [
  { name: 'g++', present: () => onPath('c++') },
  { name: 'make', present: () => onPath('make') },
  { name: 'python3', present: () => onPath('python3') },
  { name: 'libkrb5-dev', present: () => !linux || hasHeader('gssapi/gssapi.h') },
  { name: 'libssl-dev', present: () => !linux || hasHeader('openssl/ssl.h') },
]

/** @type {SystemPackage[]} */
export const FOR_TESTS = [
  { name: 'git-lfs', present: () => onPath('git-lfs') },
  { name: 'git-crypt', present: () => onPath('git-crypt') },
  { name: 'chromium', present: () => onPath('chromium') },
  { name: 'zsh', present: () => onPath('zsh') },
  { name: 'man-db', present: () => onPath('man') },
  { name: 'strace', present: () => !linux || onPath('strace') },
]

/** @param {SystemPackage[]} packages */
function findMissing(packages) {
  return packages.filter(({ present }) => !present())
}

/**
 * Installs what is missing, if that takes no password. Returns what is missing still.
 * @param {SystemPackage[]} packages
 */
export function installMissing(packages) {
  const missing = findMissing(packages)
  if (missing.length === 0 || !onPath('apt-get')) return missing
  const asRoot = process.getuid?.() === 0 ? ['env'] : ['sudo', '-n', 'env']
  if (!succeeds([...asRoot, 'true'])) return missing

  const names = missing.map(({ name }) => name)
  say(`installing system packages: ${names.join(' ')}`)
  /** @param {string[]} args */
  const apt = (...args) =>
    succeeds([...asRoot, 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq', ...args], {
      stdio: ['ignore', 'ignore', 2],
    })
  apt('update')
  // One at a time, so that a name unknown to this distribution does not hold back the others.
  for (const name of names) apt('install', '--yes', '--no-install-recommends', name)
  return findMissing(missing)
}

/** @param {SystemPackage[]} missing */
export function whatToInstall(missing) {
  const names = missing.map(({ name }) => name).join(' ')
  return onPath('apt-get')
    ? `run 'sudo apt-get install ${names}'`
    : `install what your system has for Debian's ${names}`
}

/** @param {string} program */
function onPath(program) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK)
      return true
    } catch {
      return false
    }
  })
}

/** @param {string} header */
function hasHeader(header) {
  return succeeds(['c++', '-fsyntax-only', '-x', 'c++', '-'], { input: `#include <${header}>\n` })
}
