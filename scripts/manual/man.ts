import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Command, Tool } from '../../src/cli/command.js'
import * as outline from '../../src/cli/outline.js'
import { loadTool } from '../../src/cli/tools.js'
import { packageVersion } from '../../src/system/package.js'
import { argumentRows, CONVENTIONS, ENVIRONMENT, optionRows } from './common.js'

/** Into `man1`, where man finds them by itself if a `bin` beside `folder` is on the PATH. */
export async function writeManPages(folder: string): Promise<void> {
  mkdirSync(join(folder, 'man1'), { recursive: true })
  for (const name of ['hop', 'hyperion'] as const) {
    writeFileSync(join(folder, 'man1', `git-${name}.1`), manPage(await loadTool(name)))
  }
}

function manPage(tool: Tool): string {
  const commands = outline.visible(tool.commands)
  return [
    `.TH GIT\\-${tool.name.toUpperCase()} 1 "" "git\\-hop\\-hyperion ${packageVersion()}" "Git Manual"`,
    '.nh',
    '.ad l',
    '.SH NAME',
    roff(`git-${tool.name} - ${tool.summary}`),
    '.SH SYNOPSIS',
    `\\fBgit ${tool.name}\\fR ${roff('COMMAND [--json] [ARGUMENT…]')}`,
    '.SH DESCRIPTION',
    roff(CONVENTIONS),
    ...outline
      .groupsOf(tool)
      .flatMap(([title, members]) => [
        `.SS ${roff(title)}`,
        ...definitions(members.map(({ name, summary }) => [name, summary])),
      ]),
    '.SH OPTIONS',
    ...definitions(optionRows(outline.COMMON_OPTIONS)),
    '.SH COMMANDS',
    ...commands.flatMap((command) => section(tool, command)),
    '.SH EXIT STATUS',
    ...definitions(outline.EXIT_CODES),
    '.SH ENVIRONMENT',
    ...definitions(ENVIRONMENT),
    '.SH SEE ALSO',
    `\\fBgit\\fR(1), \\fBgit\\-${tool.name === 'hop' ? 'hyperion' : 'hop'}\\fR(1)`,
    '',
  ].join('\n')
}

function section(tool: Tool, command: Command): string[] {
  return [
    `.SS ${roff(command.name)}`,
    `\\fB${roff(outline.synopsisOf(tool, command).join(' '))}\\fR`,
    ...outline.paragraphsOf(command).flatMap((text) => ['.PP', roff(text)]),
    ...definitions(argumentRows(command)),
    ...command.examples.flatMap(([line, meaning]) => {
      return ['.PP', '.RS 4', `\\fI${roff(`# ${meaning}`)}\\fR`, '.br', roff(line), '.RE']
    }),
  ]
}

function definitions(rows: outline.Row[]): string[] {
  return rows.flatMap(([term, meaning]) => ['.TP 14', `\\fB${roff(term)}\\fR`, roff(meaning)])
}

/** Text that prints as it is, so that an example can be pasted into a shell. */
function roff(text: string): string {
  const names: Record<string, string> = {
    '\\': '\\e',
    '-': '\\-',
    "'": '\\(aq',
    '`': '\\(ga',
    '~': '\\(ti',
    '^': '\\(ha',
    '…': '...',
  }
  const unicode = (character: string): string =>
    `\\[u${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}]`
  return text
    .replace(/[\\'`~^-]|\P{ASCII}/gu, (character) => names[character] ?? unicode(character))
    .replace(/^\./gm, '\\&.')
}
