import { chmodSync, copyFileSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { execaSync } from 'execa'
import { CACHE, cachedBinding } from '../setup/native-cache.js'

const FOLDER = 'dist/bindings'
const TARGET = new RegExp(`node-v\\d+-${process.platform}-${process.arch}`)

/** Puts into the package the nodegit bindings that were built here, for whichever Nodes. */
export function writeBindings(): void {
  rmSync(FOLDER, { recursive: true, force: true })
  mkdirSync(FOLDER, { recursive: true })
  for (const name of existsSync(CACHE) ? readdirSync(CACHE) : []) {
    const target = TARGET.exec(name)?.[0]
    if (!target || join(CACHE, name) !== cachedBinding('node_modules/nodegit', target)) continue
    const binding = join(FOLDER, `nodegit-${target}.node`)
    copyFileSync(join(CACHE, name), binding)
    chmodSync(binding, 0o755)
    // Where there is no strip, the binding is only larger.
    execaSync('strip', ['-x', binding], { reject: false })
  }
}
