import { program } from './program.js';

// A terminal that has closed, or a reader that has left, must not end a command by an exception.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

void program.parseAsync();
