import { rmSync, writeFileSync } from 'node:fs'
import { execa } from 'execa'

export async function writeTypes(): Promise<void> {
  rmSync('dist/types', { recursive: true, force: true })
  await execa('tsc', ['-p', 'tsconfig.types.json'], { preferLocal: true, stdio: 'inherit' })
  // They describe a CommonJS bundle, which both `import` and `require` can load.
  writeFileSync('dist/types/package.json', '{ "type": "commonjs" }\n')
}
