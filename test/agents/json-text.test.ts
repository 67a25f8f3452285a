import fc from 'fast-check'
import { parse } from 'jsonc-parser'
import t from '../support/tap.js'
import { appendTo, member, parseJson, removeFrom } from '../../src/agents/json-text.js'

const gap = fc
  .array(fc.constantFrom(' ', '\t', '\n', '\r\n', '/* a, ] */', '// b, }\n'), { maxLength: 3 })
  .map((parts) => parts.join(''))
const value = fc.constantFrom('1', '"x//y"', '[]', '{"a":[1,2]}', 'null')
const objectText = fc
  .tuple(fc.array(fc.tuple(gap, value, gap), { maxLength: 3 }), fc.boolean(), gap)
  .map(([members, trailing, end]) => {
    const written = members.map(([before, text, after], at) => `${before}"k${at}":${text}${after}`)
    return `{${written.join(',')}${trailing && members.length > 0 ? ',' : ''}${end}}`
  })
const valueOf = (text) => (parseJson(text), JSON.stringify(parse(text)))
const seeded = { seed: 5, numRuns: 3000 }

t.test('removing what was appended gives the same bytes back', async (t) => {
  const property = fc.property(objectText, (text) => {
    const longer = appendTo(text, parseJson(text), { b: [2] }, 'new')
    return (
      valueOf(longer) === JSON.stringify({ ...parse(text), new: { b: [2] } }) &&
      removeFrom(longer, member(parseJson(longer), 'new')) === text.replace(/^\{\s+\}$/, '{}')
    )
  })
  t.equal(fc.check(property, seeded).counterexample, null)
})

t.test('removing any member keeps the others and every comment', async (t) => {
  const comments = (text) => String(text.match(/\/\* a|\/\/ b/g))
  const property = fc.property(objectText, fc.constantFrom('k0', 'k1', 'k2'), (text, key) => {
    const { [key]: removed, ...others } = parse(text)
    fc.pre(removed !== undefined)
    const shorter = removeFrom(text, member(parseJson(text), key))
    return valueOf(shorter) === JSON.stringify(others) && comments(shorter) === comments(text)
  })
  t.equal(fc.check(property, seeded).counterexample, null)
})
