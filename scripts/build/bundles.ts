// CommonJS, because Node's ES module loader alone would spend much of the time that a short command
// is allowed.
import { randomUUID } from 'node:crypto'
import { rmSync } from 'node:fs'
import { build, type BuildOptions, type Plugin } from 'esbuild'
import { loadMain } from '../../src/server/load-main.js'
import { writeCodeCache } from './code-cache.js'
import { lightYargs } from './light-yargs.js'

// Large and seldom needed. In a bundle of its own, it costs the other commands nothing.
const secretlintApart: Plugin = {
  name: 'secretlint-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^@secretlint\// }, ({ kind }) =>
      kind === 'dynamic-import' ? { path: './secretlint.cjs', external: true } : undefined,
    ),
}

/** Writes dist/lib, and returns the files that went into it. */
export async function buildBundles(): Promise<string[]> {
  rmSync('dist/lib', { recursive: true, force: true })
  const options = {
    outdir: 'dist/lib',
    outExtension: { '.js': '.cjs' },
    bundle: true,
    platform: 'node',
    format: 'cjs',
    target: 'node20',
    // Makes `import()` a `require`, so that the ES module loader is never started.
    supported: { 'dynamic-import': false },
    external: ['koffi'],
    // Its main file loads its parts in a way that a bundler cannot follow.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    define: {
      'import.meta.dirname': '__dirname',
      'import.meta.url': 'bundleUrl',
      BUILD_ID: JSON.stringify(randomUUID()),
    },
    banner: { js: "'use strict';const bundleUrl = 'file://' + encodeURI(__filename);" },
    plugins: [lightYargs, secretlintApart],
    minifyWhitespace: true,
    lineLimit: 200,
    metafile: true,
    logLevel: 'warning',
  } satisfies BuildOptions
  const { metafile } = await build({
    ...options,
    entryPoints: {
      daemon: 'src/server/daemon.ts',
      main: 'src/server/main.ts',
      mcp: 'src/agents/mcp-server.ts',
      sdk: 'src/index.ts',
      worker: 'src/worktree/worker.ts',
      secretlint: '@secretlint/secretlint-rule-preset-recommend',
    },
  })
  writeCodeCache('dist/lib/main.cjs')
  // The thin client cannot afford to load the commands, so it is told here which are served.
  const { servedCommands } = loadMain()
  const served = { hop: await servedCommands('hop'), hyperion: await servedCommands('hyperion') }
  await build({
    ...options,
    entryPoints: { client: 'src/server/client.ts' },
    define: { ...options.define, SERVED_COMMANDS: JSON.stringify(served) },
  })
  await build({
    entryPoints: ['src/cli/report/page/main.ts', 'src/cli/report/page/main.css'],
    outdir: 'dist/lib',
    entryNames: 'report',
    bundle: true,
    minify: true,
    target: 'es2022',
    logLevel: 'warning',
  })
  return Object.keys(metafile.inputs)
}
