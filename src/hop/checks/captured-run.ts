import { StringDecoder } from 'node:string_decoder'
import type { Environment } from '../../git/discovery.js'
import { CallerNeeded, CommandError } from '../../system/errors.js'
import { runCommand } from '../../system/run-command.js'
import type { Project } from '../project.js'
import { CappedOutput, withoutColour } from './capped-output.js'

/** Hears a command's output as it comes, before any redaction. */
export type OutputListener = (text: string) => void

export interface Captured {
  /** As a shell gives it: 128 and the signal's number if one ended the command. */
  exitCode: number
  timedOut: boolean
  /** Both streams, capped and redacted. */
  output: string
  durationMs: number
}

/** Runs one of the user's commands in a tree, for at most `hop.checkTimeout` seconds. */
export async function runCaptured(
  project: Project,
  cwd: string,
  { argv, env, onOutput }: { argv: readonly string[]; env: Environment; onOutput?: OutputListener },
): Promise<Captured> {
  if (project.repository.resident) throw new CallerNeeded()
  const output = new CappedOutput()
  const decoders: Record<string, StringDecoder> = {}
  const started = Date.now()
  const { exitCode, timedOut, interrupted } = await runCommand({
    argv,
    cwd,
    env,
    stdin: 'ignore',
    timeoutMs: project.config.number('hop.checkTimeout', 3600) * 1000 || undefined,
    onOutput(chunk, stream) {
      const text = withoutColour((decoders[stream] ??= new StringDecoder()).write(chunk))
      output.add(text)
      onOutput?.(text)
    },
  })
  if (interrupted) {
    throw new CommandError('interrupted', 'the command was interrupted', { next: 'run it again' })
  }
  return {
    exitCode,
    timedOut,
    output: await output.redacted(),
    durationMs: Date.now() - started,
  }
}
