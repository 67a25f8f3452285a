import t from '../support/tap.js'
import { parseArguments, parseNamedOptions } from '../../src/cli/parse.js'

const command = {
  name: 'try',
  positionals: { id: {}, more: { variadic: true } },
  options: {
    message: { type: 'string', alias: 'm' },
    count: { type: 'number', alias: 'n', default: 2 },
    mode: { type: 'string', choices: ['fast', 'slow'] },
    'dry-run': { type: 'boolean', conflicts: 'mode' },
    verify: { type: 'boolean', default: true },
  },
  rest: 'PATH…',
}
const parse = (...words) => parseArguments({ name: 'hop' }, command, words)

t.test('words stay exactly as they were typed', async (t) => {
  for (const text of [
    '007',
    '1e3',
    '0x10',
    'a.b',
    'help',
    '--x',
    '',
    'true',
    '"quoted"',
    'a=b',
    '- dash',
    '--json',
    'two\nlines',
  ]) {
    t.equal(parse('-m', text).message, text)
    t.equal(parse(`--message=${text}`).message, text)
    t.strictSame(parse('--', text).rest, [text])
    if (!text.startsWith('-')) t.equal(parse(text).id, text)
    if (!text.startsWith('-')) t.equal(parse('--dry-run', text).id, text)
  }
})

t.test('text that starts with a dash is no row of switches', async (t) => {
  for (const text of ['- handle errors\n- add tests', '--force is broken', '---\ntitle: a=b']) {
    t.hasStrict(parse('--dry-run', text, '-n', '3'), { id: text, count: 3 })
  }
  t.equal(parse('-mtwo words').message, 'two words')
})

t.test('options, defaults and positionals', async (t) => {
  t.hasStrict(parse(), { count: 2, verify: true, json: false, id: undefined, more: [], rest: [] })
  t.hasStrict(parse('a', '-n3', 'b', '--no-verify', 'c', '--', '-h'), {
    id: 'a',
    more: ['b', 'c'],
    count: 3,
    verify: false,
    rest: ['-h'],
  })
  t.equal(parse('--nonsense', '-h'), 'help')
  t.equal(parse('-mlabel').message, 'label')
})

t.test("a forgotten '--' is answered with the command's form", async (t) => {
  const check = { name: 'check', positionals: { state: {} }, rest: 'COMMAND…' }
  t.throws(() => parseArguments({ name: 'hop' }, check, ['npm', 'test']), {
    message: "unexpected argument 'test'",
    next: "the form is 'git hop check [STATE] [-- COMMAND…]'; see 'git hop check -h'",
  })
})

t.test('wrong usage names the cause', async (t) => {
  const cases = [
    [['--dryrun'], "unknown option 'dryrun'", /\[--dry-run\]/],
    [['--constructor'], "unknown option 'constructor'"],
    [['--message.x=1'], "unknown option 'message.x'"],
    [['--id', 'a'], "unknown option 'id'"],
    [['--get-yargs-completions'], "'--get-yargs-completions' is not an option"],
    [['-m'], "option 'm' needs a value"],
    [['-n'], "option 'n' needs a value"],
    [['--no-message'], "'--message' needs a value"],
    [['-m', 'a', '--message', 'b'], "'--message' is given twice"],
    [['-n', 'few'], "'--count' needs a number"],
    [['--mode', 'quick'], `'--mode' is "quick", but must be one of "fast", "slow"`],
    [['--dry-run', '--mode=fast'], "'--dry-run' cannot be used with '--mode'"],
    [['--dry-run=yes'], "option 'dry-run' takes no value"],
  ]
  for (const [words, message, next = /git hop try -h/] of cases) {
    t.throws(() => parse(...words), { message, next, exitCode: 2 }, words.join(' '))
    t.hasStrict(parse(), { message: undefined, count: 2 }, 'the next parse starts afresh')
  }
})

t.test('options that come by name follow the same rules, and are not remembered', async (t) => {
  const settle = (values) => parseNamedOptions({ name: 'hop' }, command, values)
  t.hasStrict(settle({ message: '007', id: '--x' }), { message: '007', id: '--x', count: 2 })
  t.equal(settle({}).message, undefined)
  t.throws(() => settle({ 'dry-run': true, mode: 'fast' }), { code: 'usage' })
  t.hasStrict(settle({ count: 0 }), { mode: undefined, count: 0 })
})
