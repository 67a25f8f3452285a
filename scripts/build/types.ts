import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { execa } from 'execa'

const FOLDER = 'dist/types'
const LIBRARY_IMPORT = /^.*(\bfrom |\bimport\()['"](?!\.|node:).*$/gm

export async function writeTypes(): Promise<void> {
  rmSync(FOLDER, { recursive: true, force: true })
  await execa('tsc', ['-p', 'tsconfig.types.json'], { preferLocal: true, stdio: 'inherit' })
  // Some of the engines' inner declarations name a bundled library, whose types no user has.
  for (const name of readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })) {
    if (!name.endsWith('.d.ts')) continue
    const file = join(FOLDER, name)
    writeFileSync(file, readFileSync(file, 'utf8').replace(LIBRARY_IMPORT, '// @ts-ignore\n$&'))
  }
  // They describe a CommonJS bundle, which both `import` and `require` can load.
  writeFileSync(join(FOLDER, 'package.json'), '{ "type": "commonjs" }\n')
}
