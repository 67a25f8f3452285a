import { readConfig } from '../git/repository/config.js'
import { UsageError } from '../system/errors.js'
import type { CoverageSettings } from '../worktree/ignore/coverage.js'
import { gitSettings } from '../worktree/status/ignore-rules-on-disk.js'
import type { Hyperion } from './context.js'

export interface Settings {
  coverage: CoverageSettings
  /** For automatic checkpoints and audit records. */
  retention: { days: number; maxSize: number }
}

/** Git usually ignores these, and if an agent's `git clean` removed one, no later turn would be saved. */
export const HOOK_SETTINGS: readonly string[] = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  '.codex/config.toml',
  '.codex/hooks.json',
  '.cursor/hooks.json',
  '.gemini/settings.json',
  '.opencode/plugins/git-hyperion.js',
]

/** Git's configuration, under whatever the SDK's caller gave. */
export async function readSettings({ repository, options }: Hyperion): Promise<Settings> {
  const config = await readConfig(repository)
  const patterns = (key: string, given: string[] | undefined): string[] | undefined =>
    checkedPatterns(key, given ?? config.all(key))
  return {
    coverage: {
      track: patterns('hyperion.track', options.track) ?? ['.env', '.env.*'],
      alwaysTrack: HOOK_SETTINGS,
      skip: patterns('hyperion.ignore', options.ignoredPatterns) ?? ['**/node_modules/**'],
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

/** To picomatch, `!x/y` is everything but that path, which would leave nearly nothing covered. */
function checkedPatterns(key: string, patterns: string[] | undefined): string[] | undefined {
  const isPattern = (text: unknown): boolean => typeof text === 'string' && !text.startsWith('!')
  if (!patterns || (Array.isArray(patterns) && patterns.every(isPattern))) return patterns
  throw new UsageError('bad_setting', `the patterns for '${key}' are ${JSON.stringify(patterns)}`, {
    next: "give a list of patterns, none of which starts with '!'",
  })
}
