import type { Config } from '../../../git/repository/config.js'
import type { Environment } from '../../../git/repository/discovery.js'
import { CommandError } from '../../../system/errors.js'
import type { Project } from '../../project.js'
import { commandDigest } from '../../store/evidence.js'
import type { OpenWorktree } from '../pool/pooled-worktree.js'
import { type OutputListener, runCaptured } from './captured-run.js'

export function setupCommand(config: Config): string | undefined {
  return config.text('hop.setup') || undefined
}

/** Runs `hop.setup` unless it has run here with these lockfiles. Returns whether it ran. */
export async function runSetupIfDue(
  project: Project,
  open: OpenWorktree,
  env: Environment,
  onOutput?: OutputListener,
): Promise<boolean> {
  const command = setupCommand(project.config)
  // Only a digest of the command is stored, since it may hold a credential.
  const digest = command && commandDigest([command])
  if (!command || open.row.setup === digest) return false
  const { exitCode, output } = await runCaptured(project, open.repository.root, {
    argv: ['sh', '-c', command],
    env,
    onOutput,
  })
  if (exitCode !== 0) {
    throw new CommandError('setup_failed', `'hop.setup' failed with exit code ${exitCode}`, {
      next: "fix the cause, or change the command with 'git config hop.setup COMMAND'",
      data: { exitCode, output },
    })
  }
  project.worktrees.update(open.row, { setup: digest })
  return true
}
