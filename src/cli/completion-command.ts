// The completion scripts name no commands. They call `suggest`, so an upgrade never outdates them.
import { type Command, defineCommand, type Tool, type ToolName } from './command.js'
import { flagsOf, optionsOf, type Row, visible } from './outline.js'
import { commandNamed } from './parse.js'

export function completionCommands(tool: Tool): Command[] {
  const completion = defineCommand({
    name: 'completion',
    summary: 'Print the completion script for a shell',
    description: `It plugs into the shell's completion for Git, so that 'git ${tool.name} <TAB>' works.`,
    positionals: { shell: { describe: 'The shell', choices: ['bash', 'zsh'], required: true } },
    examples: [
      [`git ${tool.name} completion bash >> ~/.bashrc`, 'Complete in bash'],
      [`git ${tool.name} completion zsh >> ~/.zshrc`, 'Complete in zsh'],
    ],
    async run({ shell }) {
      const script = bashScript(tool.name) + (shell === 'zsh' ? zshScript(tool.name) : '')
      return { data: { script }, raw: script }
    },
  })
  const suggest = defineCommand({
    name: 'suggest',
    summary: 'List what the last word could become',
    hidden: true,
    rest: 'WORD…',
    examples: [],
    async run({ rest }) {
      const partial = rest.at(-1) ?? ''
      const rows = candidates(tool, rest.slice(0, -1), partial)
      const matching = rows.filter(([word]) => word.startsWith(partial))
      return { data: matching, lines: matching.map((row) => row.join(':')) }
    },
  })
  return [completion, suggest]
}

/** The words that may follow `before`. If there are none, the shell offers file names. */
function candidates(tool: Tool, before: string[], partial: string): Row[] {
  if (before.includes('--')) return []
  const [name, ...words] = before.filter((word) => word !== '--json')
  if (name === undefined || (name === 'help' && words.length === 0)) {
    return visible(tool.commands).map((each) => [each.name, each.summary])
  }
  const command = commandNamed(tool, name)
  if (!command) return []
  const flags = new Map(
    Object.entries(optionsOf(command)).flatMap(([key, option]) =>
      flagsOf(key, option).map((written) => [written, option] as const),
    ),
  )
  const takesValue = (word = ''): boolean => (flags.get(word)?.type ?? 'boolean') !== 'boolean'
  if (partial.startsWith('-') && !takesValue(words.at(-1))) {
    return [...flags].map(([written, { describe }]) => [written, describe])
  }
  const positionals = words.filter(
    (word, at) => !word.startsWith('-') && !takesValue(words[at - 1]),
  )
  const wanted = takesValue(words.at(-1))
    ? flags.get(words.at(-1) ?? '')
    : Object.values(command.positionals ?? {})[positionals.length]
  return wanted?.choices?.map((choice) => [choice, wanted.describe]) ?? []
}

/** Plugs into Git's own completion for bash, which some zsh set-ups use too. */
function bashScript(tool: ToolName): string {
  return `_git_${tool}() {
  local at=\${__git_cmd_idx:-1}
  __gitcomp_nl "$(git-${tool} suggest -- "\${words[@]:$((at + 1)):$((cword - at - 1))}" "$cur" \\
    2>/dev/null | cut -d: -f1)"
}
`
}

function zshScript(tool: ToolName): string {
  return `_git-${tool}() {
  local -a found
  found=(\${(f)"$(git-${tool} suggest -- "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if (( $#found )); then _describe 'git ${tool}' found; else _files; fi
}
`
}
