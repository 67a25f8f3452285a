import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { say, SetupError, succeeds } from './steps.js'

/**
 * Brings node_modules up to the lock file. Not with `npm ci`, which would first delete what is good.
 * @param {string} root
 */
export function provideDependencies(root) {
  if (matchesLockFile(root)) return
  say('installing npm packages')
  const flags = ['--ignore-scripts', '--include=dev', '--no-save']
  const quiet = ['--no-audit', '--no-fund', '--loglevel=error']
  // While npm prepares a Git URL for `install -g`, the environment still says "global".
  const here = ['--global=false', '--location=project', '--dry-run=false', `--prefix=${root}`]
  if (
    !succeeds(['npm', 'install', ...flags, ...quiet, ...here], {
      cwd: root,
      stdio: ['ignore', 2, 2],
    })
  ) {
    throw new SetupError("'npm install' failed; fix what it reports, then run the command again")
  }
}

/**
 * @param {string} folder
 * @returns {string | undefined}
 */
export function installedVersion(folder) {
  const manifest = join(folder, 'package.json')
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')).version : undefined
}

/** @param {string} root */
function matchesLockFile(root) {
  // npm writes this file last, so an install that was cut short lacks it.
  if (!existsSync(join(root, 'node_modules', '.package-lock.json'))) return false
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'))
  return Object.entries(packages).every(([folder, { version, optional }]) => {
    const found = installedVersion(join(root, folder))
    return folder === '' || found === version || (optional && found === undefined)
  })
}
