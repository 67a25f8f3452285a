// CommonJS, because Node's ES module loader alone would spend much of the time that a short command
// is allowed.
import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { build } from 'esbuild'

/** Writes dist/lib, and returns the files that went into it. */
export async function buildBundles(): Promise<string[]> {
  rmSync('dist/lib', { recursive: true, force: true })
  const { metafile } = await build({
    entryPoints: {
      client: 'src/server/client.ts',
      main: 'src/server/main.ts',
      sdk: 'src/index.ts',
      'hash-worker': 'src/worktree/hash-worker.ts',
    },
    outdir: 'dist/lib',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    external: ['nodegit', 'better-sqlite3', 'koffi'],
    define: {
      'import.meta.dirname': '__dirname',
      'import.meta.url': 'bundleUrl',
      BUILD_ID: JSON.stringify(randomUUID()),
    },
    banner: { js: "'use strict';const bundleUrl = 'file://' + encodeURI(__filename);" },
    metafile: true,
    logLevel: 'warning',
  })
  return Object.keys(metafile.inputs)
}
