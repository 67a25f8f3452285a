import type { Command, Tool } from '../../src/cli/command.js'
import * as outline from '../../src/cli/outline.js'
import { loadTool } from '../../src/cli/tools.js'
import { argumentRows, CONVENTIONS, ENVIRONMENT, optionRows } from './common.js'

/** The text of docs/cli.md. */
export async function commandReference(): Promise<string> {
  const tools = [await loadTool('hyperion'), await loadTool('hop')]
  const blocks = [
    '# Command reference',
    "<!-- Generated from the commands' help by `npm run docs`. Edit src/cli, not this file. -->",
    prose(CONVENTIONS),
    table('Every command takes', optionRows(outline.COMMON_OPTIONS)),
    table('Exit code', outline.EXIT_CODES),
    table('Variable', ENVIRONMENT),
    ...tools.flatMap(chapter),
  ]
  return `${blocks.join('\n\n')}\n`
}

function chapter(tool: Tool): string[] {
  const commands = outline.visible(tool.commands)
  const link = ({ name }: Command): string => `[${name}](#git-${tool.name}-${name})`
  return [
    `## git ${tool.name}`,
    `${tool.summary}.`,
    ...outline
      .groupsOf(tool)
      .map(([title, members]) => `${title}: ${members.map(link).join(' · ')}`),
    ...commands.flatMap((command) => section(tool, command)),
  ]
}

function section(tool: Tool, command: Command): string[] {
  const rows = argumentRows(command)
  const examples = command.examples.map(([line, meaning]) => `# ${meaning}\n${line}`)
  return [
    `### git ${tool.name} ${command.name}`,
    fenced('text', outline.synopsisOf(tool, command).join(' ')),
    ...outline.paragraphsOf(command).map(prose),
    ...(rows.length > 0 ? [table('Argument', rows)] : []),
    fenced('sh', examples.join('\n\n')),
  ]
}

function table(heading: string, rows: outline.Row[]): string {
  const cells = [
    [heading, 'Meaning'],
    ['---', '---'],
    ...rows.map(([term, meaning]) => [`\`${term}\``, prose(meaning)]),
  ]
  return cells
    .map((row) => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n')
}

function fenced(language: string, code: string): string {
  return `\`\`\`${language}\n${code}\n\`\`\``
}

function prose(text: string): string {
  return text.replace(/[\\*<[]/g, '\\$&')
}
