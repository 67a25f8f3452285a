import { existsSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { availableParallelism, totalmem } from 'node:os'
import { delimiter, join } from 'node:path'
import { succeeds } from './steps.js'

/**
 * Builds nodegit in `folder` with its own node-gyp, and returns the path of the log.
 * @param {string} folder
 */
export function compile(folder) {
  const { resolve } = createRequire(join(folder, 'package.json'))
  const command = [process.execPath, resolve('node-gyp/bin/node-gyp.js'), 'rebuild', '--release']
  const jobs = Math.max(1, Math.min(availableParallelism(), Math.floor(totalmem() / 2 ** 30)))
  /** @type {NodeJS.ProcessEnv} */
  const env = { JOBS: String(jobs), ...process.env }

  const prefix = join(process.execPath, '..', '..')
  // Most builds of Node come with their headers, which saves node-gyp a download.
  if (existsSync(join(prefix, 'include/node/node.h'))) {
    env.npm_config_nodedir = prefix
    // Those of a shared libuv are not in include/node, the only place where node-gyp looks.
    if (!existsSync(join(prefix, 'include/node/uv.h'))) {
      const builtWith = process.config.target_defaults.include_dirs
      env.CPATH = [env.CPATH, join(prefix, 'include'), ...builtWith].filter(Boolean).join(delimiter)
    }
  }

  const log = join(folder, 'compile.log')
  succeeds(['sh', '-c', '"$@" > "$0" 2>&1', log, ...command], { cwd: folder, env })
  rmSync(join(folder, 'build/Release/obj.target'), { recursive: true, force: true })
  return log
}
