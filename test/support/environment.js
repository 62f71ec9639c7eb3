// A file that begins with the comment `@slow` has all its tests skipped, unless the slow ones are asked for.
import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';
import { IS_SLOW } from './speed.js';

function skip(node) {
  node.mode = 'skip';
  node.children?.forEach(skip);
}

export default class extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    // A global of Jest's sandbox is far slower to look up than a constant, and simulations live on these.
    runInContext('const { Math, Number, Array, Map, Set } = globalThis;', this.getVmContext());
    this.isSkipped = 'slow' in context.docblockPragmas && !IS_SLOW;
  }

  handleTestEvent({ name }, { rootDescribeBlock }) {
    if (name === 'run_start' && this.isSkipped) skip(rootDescribeBlock);
  }
}
