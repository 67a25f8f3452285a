import { spawn } from 'node:child_process'
import { packageFile } from '../system/package.js'
import type { Address } from './address.js'

// Each request brings its caller's environment, so the server keeps none of its starter's secrets.
const INHERITED_VARIABLES = ['HOME', 'PATH', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'TMPDIR', 'TZ']
// By default V8 lets its heap grow to four times what is live.
const NODE_FLAGS = ['--max-semi-space-size=8', '--heap-growing-percent=30', '--expose-gc']
const PATIENCE_MS = 1000

/** Returns when a server listens, or when the client has waited long enough. */
export function startServer(address: Address): Promise<void> {
  const server = spawn(
    process.execPath,
    [...NODE_FLAGS, packageFile('dist', 'lib', 'daemon.cjs'), JSON.stringify(address)],
    {
      cwd: '/',
      env: {
        ...Object.fromEntries(INHERITED_VARIABLES.map((name) => [name, process.env[name]])),
        // Otherwise each of nodegit's twenty threads keeps a heap of its own.
        MALLOC_ARENA_MAX: '2',
      },
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    },
  )
  return new Promise((resolve) => {
    const done = (): void => {
      clearTimeout(timer)
      server.stdout?.destroy()
      server.unref()
      resolve()
    }
    const timer = setTimeout(done, PATIENCE_MS)
    server.on('error', done).on('exit', done)
    server.stdout?.on('data', done)
  })
}
