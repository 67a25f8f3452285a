// With `node --import`, loads a test file as one bundle. Through tsx, each of the hundreds of modules
// of src/ would pass through the loaders by itself, which takes over two seconds for each file.
import { readFileSync } from 'node:fs'
import { register } from 'node:module'
import { dirname } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { isMainThread } from 'node:worker_threads'

/** These look for files beside their own, or must be the copy that tap has loaded. */
const UNBUNDLED = [
  '@photostructure/sqlite',
  'esbuild',
  'eslint',
  'playwright-core',
  'prettier',
  'process-on-spawn',
  'typescript',
  'typescript-eslint',
  'yargs',
]

/** Keeps `import.meta` in a module of ours from meaning the bundle. */
const ownImportMeta = {
  name: 'own-import-meta',
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const meta = { dirname: dirname(path), filename: path, url: pathToFileURL(path).href }
      const contents = readFileSync(path, 'utf8').replace(
        /import\.meta\.(dirname|filename|url)/g,
        (_, name) => JSON.stringify(meta[name]),
      )
      return { contents, loader: 'ts' }
    }),
}

export async function load(url, context, nextLoad) {
  if (!url.endsWith('.ts')) return nextLoad(url, context)
  const { build, stop } = await import('esbuild')
  const file = fileURLToPath(url)
  const { outputFiles } = await build({
    entryPoints: [file],
    outdir: dirname(file),
    write: false,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    sourcemap: 'inline',
    sourcesContent: false,
    external: UNBUNDLED,
    mainFields: ['module', 'main'],
    banner: {
      js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url)",
    },
    plugins: [ownImportMeta],
  }).finally(stop)
  return { format: 'module', source: outputFiles[0].text, shortCircuit: true }
}

if (isMainThread) register(import.meta.url)
