import type { Tool } from '../command.js'
import { serverCommand } from '../server-command.js'
import { viewCommands } from '../views/index.js'
import { acceptCommand } from './accept.js'
import { beginCommand } from './begin.js'
import { branchCommand } from './branch.js'
import { cancelCommand } from './cancel.js'
import { captureCommand } from './capture.js'
import { checkCommand } from './check.js'
import { checkpointCommand } from './checkpoint.js'
import { completeCommand } from './complete.js'
import { doctorCommand } from './doctor.js'
import { envCommand } from './env.js'
import { gcCommand } from './gc.js'
import { initCommand } from './init.js'
import { landCommand } from './land.js'
import { postCheckoutCommand } from './post-checkout.js'
import { promptCommand } from './prompt.js'
import { proposeCommand } from './propose.js'
import { pullCommand } from './pull.js'
import { pushCommand } from './push.js'
import { refreshCommand } from './refresh.js'
import { restoreCommand } from './restore.js'
import { statusCommand } from './status.js'
import { syncCommand } from './sync.js'
import { syncGitCommand } from './sync-git.js'
import { undoCommand } from './undo.js'
import { upkeepCommand } from './upkeep.js'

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
