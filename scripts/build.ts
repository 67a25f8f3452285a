// Bundles the sources into dist/lib. CommonJS, because Node's ES module loader alone would spend
// much of the time that a short command is allowed.
import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { build } from 'esbuild'

rmSync('dist/lib', { recursive: true, force: true })

await build({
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
  logLevel: 'warning',
})
