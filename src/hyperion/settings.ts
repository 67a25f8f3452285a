import { readConfig } from '../git/config.js'
import type { CoverageSettings } from '../worktree/coverage.js'
import { gitSettings } from '../worktree/live-rules.js'
import type { Hyperion } from './session.js'

export interface Settings {
  coverage: CoverageSettings
  /** For automatic checkpoints and audit records. */
  retention: { days: number; maxSize: number }
}

/** Git's configuration, under whatever the SDK's caller gave. */
export async function readSettings({ repository, options }: Hyperion): Promise<Settings> {
  const config = await readConfig(repository)
  return {
    coverage: {
      track: options.track ?? config.all('hyperion.track') ?? ['.env', '.env.*'],
      skip: options.ignoredPatterns ?? config.all('hyperion.ignore') ?? ['**/node_modules/**'],
      maxFileSize: config.number('hyperion.maxFileSize', 256 * 2 ** 20),
      entersRepositories: true,
      ...gitSettings(repository, config),
    },
    retention: {
      days: config.number('hyperion.expireDays', 30),
      maxSize: config.number('hyperion.maxStoreSize', 2 * 2 ** 30),
    },
  }
}
