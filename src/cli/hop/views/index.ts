import { boardCommand } from './board.js'
import { compareCommand } from './compare.js'
import { diffCommand } from './diff.js'
import { exportCommand } from './export.js'
import { graphCommand } from './graph.js'
import { historyCommand } from './history.js'
import { reportCommand } from './report.js'
import { runCommand } from './run.js'
import { stateCommand } from './state.js'
import { whyCommand } from './why.js'

export const viewCommands = [
  ...[runCommand, compareCommand, boardCommand, historyCommand, graphCommand],
  ...[stateCommand, diffCommand, whyCommand, reportCommand, exportCommand],
]
