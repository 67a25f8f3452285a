// The tap files of this folder, with longer fuzzing.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { packageRoot } from '../../support/sandbox.js'
import type { Trial } from './faults.js'

export const SUITES = [
  'interference',
  'power-cut',
  'watcher',
  'fuzz',
  'bad-input',
  'non-root',
  'privacy',
  'formats',
]

export async function suite(name: string, { tally, random }: Omit<Trial, 'stage'>) {
  const env = { TORTURE_SEED: `${Math.floor(random() * 2 ** 31)}`, TORTURE_SCALE: '10' }
  const { status, stdout, failed } = runTap(packageRoot, `test/torture/${name}.test.ts`, env)
  tally.count('assertions in suites', Number(/# \{ total: \d+, pass: (\d+)/.exec(stdout)?.[1] ?? 0))
  assert.equal(status, 0, failed.join('\n'))
}

export function runTap(root: string, file: string, env: Record<string, string>) {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import=tsx', file], {
    cwd: root,
    env: { ...process.env, TAP_TIMEOUT: '1200', ...env },
    encoding: 'utf8',
    maxBuffer: Infinity,
  })
  if (!stdout.startsWith('TAP version')) throw new Error(stderr)
  const failed = [...stdout.matchAll(/^not ok \d+ - (.*?)( # time.*)?$/gm)].map((match) => match[1])
  return { status, stdout, failed }
}
