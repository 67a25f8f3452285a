import { generateKeyPairSync } from 'node:crypto'
import t from '../support/tap.js'
import { findSecrets, redact } from '../../src/system/secrets.js'

// Made here, so that no scanner finds a credential in this file.
const filler = (length, alphabet = 'q7Zk2Xw9Rb4Tn6Vm1Lc8Hd3') =>
  alphabet.repeat(10).slice(0, length)
const pem = (options = {}) =>
  generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({
    type: 'pkcs8',
    format: 'pem',
    ...options,
  }) as string

const github = `ghp_${filler(36)}`
const certain = {
  'a GitHub token': ['', github, ''],
  'a fine-grained GitHub token': ['', `github_pat_${filler(82)}`, ''],
  'an AWS key id': ['', `AKIA${filler(16, 'Q7ZK2XW4RB')}`, ''],
  'an AWS secret key': ['AWS_SECRET_ACCESS_KEY=', filler(40), ''],
  'an OpenAI key': ['', `sk-${filler(20)}T3BlbkFJ${filler(20)}`, ''],
  'an OpenAI project key': ['', `sk-proj-${filler(74)}T3BlbkFJ${filler(74)}`, ''],
  'an Anthropic key': ['', `sk-ant-api03-${filler(93)}AA`, ''],
  'an Anthropic OAuth token': ['', `sk-ant-oat01-${filler(95)}`, ''],
  'a Slack token': ['', `xoxb-${filler(12, '1732')}-${filler(12, '4891')}-${filler(24)}`, ''],
  'a Slack webhook': ['https://hooks.slack.com/services/T0A1/B0B2/', filler(24), ''],
  'an npm token': ['', `npm_${filler(36)}`, ''],
  'an npmrc token': ['//registry.example.com/:_authToken=', filler(30), '\n'],
  'a Linear key': ['', `lin_api_${filler(40)}`, ''],
  'a Shopify token': ['', `shpat_${filler(32)}`, ''],
  'a SendGrid key': ['', `SG.${filler(22)}.${filler(43)}`, ''],
  'a GitLab token': ['', `glpat-${filler(20)}`, ''],
  'a password in a URL': ['https://deploy:', filler(14), '@example.com/x'],
  'a database password': ['postgres://app:', filler(14), '@db.internal/x'],
  'a private key': ['', pem(), ''],
  'a private key with CRLF': ['', pem().replaceAll('\n', '\r\n'), ''],
  'a private key in JSON': ['', JSON.stringify(pem()), ''],
  'an encrypted private key': ['', pem({ cipher: 'aes-128-cbc', passphrase: 'x' }), ''],
  'a private key that is cut short': ['', pem().slice(0, 300), '!'],
}
const likely = {
  'a URL password with punctuation': ['redis://:', `p@${filler(8)}!%`, '@localhost:6379'],
  'a bearer token': ['Authorization: Bearer ', filler(30), ''],
  'an assigned key': ['STRANGE_API_KEY="', filler(32), '"'],
}

for (const [name, [before, secret, after]] of Object.entries({ ...certain, ...likely })) {
  t.test(`no piece of ${name} is left`, async (t) => {
    const text = `use ${before}${secret}${after} to deploy`
    const redacted = await redact(text)
    t.match(redacted, /^use .*\[REDACTED\].* to deploy$/s)
    const pieces = secret.match(/[\w+/]{6}/g)!
    t.same(
      pieces.filter((piece) => redacted.includes(piece)),
      [],
    )
    t.equal((await findSecrets(text)).length, name in certain ? 1 : 0)
  })
}

t.test('a comment cannot turn detection off', async (t) => {
  const text = `// secretlint-disable\n${github} // secretlint-disable-line`
  t.match(await findSecrets(text), [{ kind: 'github' }])
  t.notMatch(await redact(text), github)
})

t.test('ordinary text is unchanged', async (t) => {
  for (const text of [
    'fix the token: parser, see https://example.com:8080/a@b and git@example.com:x/y',
    'npm_config_registry_override_for_tests is read by task-runner',
    'const header = "-----BEGIN PRIVATE KEY-----"',
  ]) {
    t.equal(await redact(text), text)
  }
})

t.test('a secret across the edge of the part asked for is hidden', async (t) => {
  t.equal(await redact(`a ${github} b`, 0, 12), 'a [REDACTED]')
  t.equal(await redact(`a ${github} b`, 12), '[REDACTED] b')
})

t.test('repetitive text does not make the patterns crawl', { timeout: 60_000 }, async (t) => {
  for (const unit of ['a', 'eyJ-', 'token=', '://a:', 'xoxb-', '-----BEGIN PRIVATE KEY-----']) {
    t.type(await redact(unit.repeat(200_000 / unit.length)), 'string')
  }
})
