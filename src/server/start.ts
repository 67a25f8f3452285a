import { spawn } from 'node:child_process'
import { packageFile } from '../system/package.js'
import type { Address } from './address.js'

// Each request brings its caller's environment, so the server keeps none of its starter's secrets.
const INHERITED = ['HOME', 'PATH', 'XDG_CONFIG_HOME', 'XDG_CACHE_HOME', 'TMPDIR']
const PATIENCE_MS = 5000

/** Returns when a server listens, or when it is clear that none will. */
export function startServer({ stem, commonDir }: Address): Promise<void> {
  const server = spawn(
    process.execPath,
    ['--max-semi-space-size=8', packageFile('dist', 'lib', 'daemon.cjs'), stem, commonDir],
    {
      cwd: '/',
      env: Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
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
