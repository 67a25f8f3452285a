import type { Tool } from '../command.js'
import { serverCommand } from '../server-command.js'
import { viewCommands } from './views/index.js'
import { acceptCommand } from './landing/accept.js'
import { beginCommand } from './attempts/begin.js'
import { branchCommand } from './publication/branch.js'
import { cancelCommand } from './attempts/cancel.js'
import { captureCommand } from './landing/capture.js'
import { checkCommand } from './attempts/check.js'
import { checkpointCommand } from './attempts/checkpoint.js'
import { completeCommand } from './attempts/complete.js'
import { doctorCommand } from './maintenance/doctor.js'
import { envCommand } from './attempts/env.js'
import { gcCommand } from './maintenance/gc.js'
import { initCommand } from './setup/init.js'
import { landCommand } from './landing/land.js'
import { postCheckoutCommand } from './landing/post-checkout.js'
import { promptCommand } from './attempts/prompt.js'
import { proposeCommand } from './attempts/propose.js'
import { pullCommand } from './publication/pull.js'
import { pushCommand } from './publication/push.js'
import { refreshCommand } from './attempts/refresh.js'
import { restoreCommand } from './attempts/restore.js'
import { statusCommand } from './landing/status.js'
import { syncCommand } from './landing/sync.js'
import { syncGitCommand } from './landing/sync-git.js'
import { undoCommand } from './landing/undo.js'
import { upkeepCommand } from './maintenance/upkeep.js'

export const hop: Tool = {
  name: 'hop',
  summary: 'Give each agent a workspace, then check, merge, prove and land its work',
  commands: [
    initCommand,
    beginCommand,
    promptCommand,
    checkpointCommand,
    restoreCommand,
    refreshCommand,
    checkCommand,
    proposeCommand,
    landCommand,
    acceptCommand,
    completeCommand,
    cancelCommand,
    statusCommand,
    syncCommand,
    syncGitCommand,
    captureCommand,
    undoCommand,
    pushCommand,
    pullCommand,
    branchCommand,
    ...viewCommands,
    envCommand,
    gcCommand,
    doctorCommand,
    upkeepCommand,
    postCheckoutCommand,
    serverCommand('hop'),
  ],
}
