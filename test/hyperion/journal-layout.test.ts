import { check } from 'prettier'
import t from '../support/tap.js'
import { Sandbox } from '../support/sandbox.js'

const STYLES = { '  ': {}, '    ': { tabWidth: 4 }, '\t': { useTabs: true } }

for (const [indent, style] of Object.entries(STYLES)) {
  t.test(`a journal passes a formatter that indents by ${JSON.stringify(indent)}`, async (t) => {
    const repo = new Sandbox(t).repo({ 'package.json': JSON.stringify({ a: 1 }, null, indent) })
    const patterns: string[] = []
    for (const pattern of ['**/node_modules/**', '[a, b]', `${'long'.repeat(20)}/**`]) {
      patterns.push(pattern)
      repo.git('config', '--add', 'hyperion.ignore', pattern)
      const { checkpointId } = repo.hyperion('checkpoint')
      const text = repo.read(`.hyperion/checkpoints/${checkpointId}/journal.json`)
      t.ok(await check(text, { parser: 'json', ...style }), text)
      t.same(JSON.parse(text).ignoredPatterns, patterns)
    }
  })
}
