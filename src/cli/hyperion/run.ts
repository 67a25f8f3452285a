import { stripVTControlCharacters } from 'node:util'
import { openRepository } from '../../git/repository/repository.js'
import { type RunResult, type RunStep, guard, takeStep } from '../../hyperion/commands/run.js'
import { UsageError } from '../../system/errors.js'
import { type CommandResult, MAX_TIMER_MS, runCommand } from '../../system/run-process-group.js'
import { defineCommand } from '../command.js'
import { restoredOutcome, unprotectedNotes } from './outcomes.js'

const UNITS_MS: Record<string, number> = { ms: 1, '': 1000, s: 1000, m: 60_000, h: 3_600_000 }
const MAX_LABEL_LENGTH = 4000

export const runGuardedCommand = defineCommand({
  name: 'run',
  summary: 'Run a command, and undo what it did if it fails',
  description:
    'Takes a checkpoint, and promotes it if the command succeeds. On failure, time-out or Ctrl-C ' +
    "it rolls back, once the command's whole process group has ended. It exits with the " +
    "command's status, or 124 after a time-out.",
  interactive: true,
  options: {
    timeout: {
      type: 'string',
      describe: 'End the command after this long: 90, 90s, 500ms, 5m or 1h',
    },
  },
  rest: 'COMMAND…',
  examples: [
    ['git hyperion run --timeout 10m -- ./upgrade.sh', 'Keep the upgrade only if it works'],
  ],
  async run({ rest: argv, timeout, json }, context) {
    if (argv.length === 0) {
      throw new UsageError('usage', 'the command to run is missing', { next: "give it after '--'" })
    }
    const timeoutMs = timeout === undefined ? undefined : milliseconds(timeout)
    const { cwd } = context
    const { env } = openRepository(context)
    // With --json, stdout holds only our JSON, so the command's output goes to stderr.
    const onOutput = json ? (chunk: Buffer) => void context.stderr(chunk) : undefined
    // The server takes the checkpoint and rolls back if it can. Otherwise this process does.
    const take = async (step: RunStep): Promise<RunResult> =>
      ((await context.server.run(['run-step', JSON.stringify(step)])) as RunResult | undefined) ??
      takeStep(context, { watch: false }, step)
    let result!: CommandResult
    const label = argv.join(' ').slice(0, MAX_LABEL_LENGTH)
    const { rolledBack, ...taken } = await guard(take, label, async () => {
      result = await runCommand({ argv, cwd, env, timeoutMs, onOutput, stdin: 'inherit' })
      return result.exitCode === 0
    })

    const { exitCode, timedOut, interrupted } = result
    const data = { ...taken, exitCode, timedOut, interrupted, rolledBack }
    if (!rolledBack) {
      const unprotected = unprotectedNotes(taken.unprotected, 'was not protected')
      return { data, notes: [...taken.warnings, ...unprotected] }
    }
    const done = "rolled back; 'git hyperion redo' takes that back"
    const { lines = [], notes = [] } = restoredOutcome(rolledBack, context, false, done)
    // Standard output is the command's, so the restored paths are notes, which have no colour.
    const paths = lines.map(stripVTControlCharacters)
    return { data, exitCode, notes: [whyFailed(result), ...taken.warnings, ...paths, ...notes] }
  },
})

/** The user's command must not depend on the server's life, so only the steps around it are served. */
export const runStepCommand = defineCommand({
  name: 'run-step',
  summary: "Take the checkpoint before the command of 'run', or keep or undo its work",
  hidden: true,
  positionals: { step: { describe: 'The step, as JSON', required: true } },
  served: true,
  repeatable: true,
  examples: [],
  run: async ({ step }, context) => ({
    data: await takeStep(
      context,
      { watch: context.longLived, scansIfCheap: true },
      JSON.parse(step) as RunStep,
    ),
  }),
})

function whyFailed({ exitCode, timedOut, interrupted }: CommandResult): string {
  if (timedOut) return 'the command timed out'
  return interrupted ? 'the command was interrupted' : `the command exited with ${exitCode}`
}

function milliseconds(text: string): number {
  const [, amount, unit = ''] = /^(\d*\.?\d+)(ms|s|m|h)?$/.exec(text) ?? []
  const duration = Number(amount) * UNITS_MS[unit]!
  if (duration > 0 && duration <= MAX_TIMER_MS) return duration
  throw new UsageError('usage', `'${text}' is not a time-out of up to 24 days`, {
    next: 'give one such as 90, 90s, 500ms, 5m or 1h',
  })
}
