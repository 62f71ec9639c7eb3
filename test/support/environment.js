// A file that begins with the comment `@slow` has all its tests skipped, unless the slow ones are asked for.
import { TestEnvironment } from 'jest-environment-node';
import { IS_SLOW } from './speed.js';

function skip(node) {
  node.mode = 'skip';
  node.children?.forEach(skip);
}

export default class extends TestEnvironment {
  constructor(config, context) {
    super(config, context);
    this.isSkipped = 'slow' in context.docblockPragmas && !IS_SLOW;
  }

  handleTestEvent({ name }, { rootDescribeBlock }) {
    if (name === 'run_start' && this.isSkipped) skip(rootDescribeBlock);
  }
}
