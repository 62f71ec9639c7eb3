// YAML's aliases, bounded by what they expand to.
// The parser's own bound counts uses, so it takes 150 tests with one prompt for an attack, and it searches the
// document anew for each alias.
import type * as Yaml from 'yaml';

const MAX_EXPANDED_MB = 200;

/** What a value is taken to need besides its text. */
const VALUE_BYTES = 200;

export type RefuseNode = (node: Yaml.Node, why: string) => never;

/** The parser makes a symbol of `<<`. */
export const isMergeKey = ({ isScalar }: typeof Yaml, key: unknown): key is Yaml.Scalar =>
  isScalar(key) && typeof key.value === 'symbol';

/** Puts in each alias's place the node that it names. `refuse` is told of the first alias or merge that is wrong. */
export function resolveAliases(yaml: typeof Yaml, document: Yaml.Document, refuse: RefuseNode): void {
  const { isAlias, isCollection, isMap, isNode, isPair, isScalar, isSeq } = yaml;
  // An anchor has no size until its node has ended.
  const anchors = new Map<string, { node: Yaml.Node; bytes?: number }>();
  let [totalBytes, expandedBytes] = [0, 0];

  function targetOf(alias: Yaml.Alias): Yaml.Node {
    const { source } = alias;
    const { node, bytes } = anchors.get(source) ?? refuse(alias, `there is no anchor &${source} before *${source}`);
    if (bytes === undefined) refuse(alias, `*${source} stands inside the value that it names`);
    totalBytes += bytes;
    expandedBytes += bytes;
    if (expandedBytes > MAX_EXPANDED_MB * 1e6) refuse(alias, `its aliases expand to more than ${MAX_EXPANDED_MB} MB`);
    return node;
  }

  function resolvedPair(pair: Yaml.Pair): Yaml.Pair {
    const [key, value] = [resolved(pair.key), resolved(pair.value)];
    if (isMergeKey(yaml, key) && !(isSeq(value) ? value.items : [value]).every(isMap))
      refuse(key, '"<<" takes a map or a list of maps, as in "<<: *name"');
    return Object.assign(pair, { key, value });
  }

  function resolved(node: unknown): unknown {
    if (isAlias(node)) return targetOf(node);
    if (isPair(node)) return resolvedPair(node);
    if (!isNode(node)) return node;
    const anchor: { node: Yaml.Node; bytes?: number } = { node };
    if (node.anchor) anchors.set(node.anchor, anchor);
    const before = totalBytes;
    totalBytes += VALUE_BYTES + (isScalar(node) ? (node.source?.length ?? 0) : 0);
    if (isCollection(node)) node.items = node.items.map(resolved);
    anchor.bytes = totalBytes - before;
    return node;
  }

  resolved(document.contents);
}
