import { loadTool } from '../../src/cli/tools.js'

/** Those that need no repository, or run until they are stopped. */
const STANDALONE = ['ui', 'help', 'completion', 'mcp', 'skill']

/** The names of all the commands of `git hop` that work on a repository. */
export async function repositoryCommands() {
  const { commands } = await loadTool('hop')
  const listed = commands.filter(({ name, hidden }) => !hidden && !STANDALONE.includes(name))
  return listed.map(({ name }) => name).sort()
}
