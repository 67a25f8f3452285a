import fc from 'fast-check'

/** `npm run torture` asks for another seed, and for more runs. */
export function runs(count: number) {
  const { TORTURE_SEED = '1', TORTURE_SCALE = '1' } = process.env
  return { seed: Number(TORTURE_SEED), numRuns: count * Number(TORTURE_SCALE), endOnFailure: true }
}

/** Ways to spoil bytes: overwrite, insert, cut out, cut short. */
export const damage = fc
  .record({
    where: fc.nat(2 ** 20),
    cut: fc.constantFrom(0, 1, 1, 4, 40, Infinity),
    insert: fc.oneof(
      fc.uint8Array({ maxLength: 4 }),
      fc
        .constantFrom('0', '"', 'null', '../', '[', '\xff\xff\xff\xff')
        .map((text) => Buffer.from(text, 'latin1')),
    ),
  })
  .map(({ where, cut, insert }) => (bytes: Buffer) => {
    const at = where % (bytes.length + 1)
    return Buffer.concat([bytes.subarray(0, at), insert, bytes.subarray(at + cut)])
  })
