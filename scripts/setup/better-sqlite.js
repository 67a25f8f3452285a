import { join } from 'node:path'
import { compile } from './compile.js'
import { cachedBinding, syncWithCache } from './native-cache.js'
import { say } from './steps.js'

/**
 * Some tests read the stores with better-sqlite3.
 * @param {string} root
 */
export function provideBetterSqlite(root) {
  const folder = join(root, 'node_modules', 'better-sqlite3')
  const binding = join(folder, 'build/Release/better_sqlite3.node')
  if (syncWithCache(binding, cachedBinding(folder))) return
  say('compiling better-sqlite3 for the tests, which takes a minute or two')
  const log = compile(folder)
  if (!syncWithCache(binding, cachedBinding(folder))) say(`some tests cannot pass: see '${log}'`)
}
