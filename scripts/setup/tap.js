import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { say, SetupError, succeeds } from './steps.js'

/**
 * Builds tap with the plugins that .taprc names. tap would do so itself, but would still give the
 * tests of that first run the stock plugins' loaders, which take seconds for each file.
 * @param {string} root
 */
export function buildTap(root) {
  const built = join(root, 'node_modules/@tapjs/test/test-built/dist/esm/index.js')
  if (!readFileSync(built, 'utf8').includes('@tapjs/typescript')) return
  say('building tap')
  const tap = join(root, 'node_modules', '.bin', 'tap')
  if (!succeeds([tap, 'build'], { cwd: root, stdio: ['ignore', 'ignore', 2] })) {
    throw new SetupError("'tap build' failed; fix what it reports, then run the command again")
  }
}
