import { StringDecoder } from 'node:string_decoder'
import { CommandError } from '../../../system/errors.js'
import { type CommandToRun, runCommand } from '../../../system/run-process-group.js'
import type { Project } from '../../project.js'
import type { CommandRun } from '../../store/evidence.js'
import { CappedOutput, withoutColour } from './capped-output.js'

/** Receives a command's output as it comes, before any redaction. */
export type OutputListener = (text: string) => void

interface CommandToCapture extends Pick<CommandToRun, 'argv' | 'env' | 'input' | 'timeoutMs'> {
  onOutput?: OutputListener
}

/** Runs a command of the user's in a worktree. The default time limit is `hop.checkTimeout`. */
export async function runCaptured(
  project: Project,
  cwd: string,
  { onOutput, ...command }: CommandToCapture,
): Promise<CommandRun> {
  const output = new CappedOutput()
  const decoders: Record<string, StringDecoder> = {}
  const started = Date.now()
  const { exitCode, timedOut, interrupted } = await runCommand({
    cwd,
    stdin: 'ignore',
    timeoutMs: project.config.number('hop.checkTimeout', 3600) * 1000 || undefined,
    ...command,
    onOutput(chunk, stream) {
      const text = withoutColour((decoders[stream] ??= new StringDecoder()).write(chunk))
      output.add(text)
      onOutput?.(text)
    },
  })
  if (interrupted) {
    throw new CommandError('interrupted', 'the command was interrupted', { next: 'run it again' })
  }
  return { exitCode, timedOut, output: await output.redacted(), durationMs: Date.now() - started }
}
