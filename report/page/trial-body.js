// Builds a trial's body when it is first opened. A `reveal` event opens a trial at once, and `built` announces its body.
// Every element with the class `text` holds one of the strings that search.js looks through.

/** @typedef {import('../html/attempt-view.js').AttemptView} AttemptView */
/** @typedef {import('../html/attempt-view.js').SpanView} SpanView */
/** @typedef {import('../html/attempt-view.js').TranscriptView} TranscriptView */
/** @typedef {import('../html/attempt-view.js').WorkerView} WorkerView */
/** @typedef {import('../html/excerpt.js').Line} Line */
/** @typedef {Node | string | false | null | undefined} Child */

const FOLDED_FROM = { characters: 700, lines: 8 };
const RESULTS = { passed: '✓ Passed', failed: '✕ Failed', unjudged: '? Unjudged' };
/** @type {Partial<Record<Line['kind'], string>>} */
const SPEAKERS = { prompt: 'Prompt', thinking: 'Thinking', call: 'Tool', output: 'Output' };

/** @type {(tag: string, classes: string, ...children: Child[]) => HTMLElement} */
function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  element.append(...children.filter((child) => child !== false && child !== null && child !== undefined));
  return element;
}

/** @type {(tag: string, classes: string, children: Child[]) => HTMLElement} */
function listOf(tag, classes, children) {
  const list = make(tag, classes);
  for (const child of children) if (child) list.append(child);
  return list;
}

/** @type {(status: AttemptView['status']) => HTMLElement} */
const badge = (status) => make('span', `badge ${status}`, RESULTS[status]);

/** @type {(text: string) => HTMLElement} */
const searchable = (text) => make('span', 'text', text);

/** @type {(text: Line['text']) => HTMLElement} */
function passage(text) {
  if (typeof text === 'string')
    return make('div', 'said', text.trim() ? searchable(text) : make('i', 'aside', 'empty'));
  const gap = make('span', 'gap', `${text[1].toLocaleString('en')} characters left out`);
  return make('div', 'said', searchable(text[0]), gap, searchable(text[2]));
}

/** @type {(line: Line) => HTMLElement} */
function content({ kind, text, isError }) {
  const whole = (typeof text === 'string' ? text : `${text[0]}\n${text[2]}`).trim();
  const lines = whole.split('\n');
  const isLong = whole.length > FOLDED_FROM.characters || lines.length > FOLDED_FROM.lines;
  if (!isLong || isError || kind === 'text') return passage(text);
  const size = typeof text === 'string' ? `${lines.length} line${lines.length > 1 ? 's' : ''}` : 'long, cut';
  const summary = make('summary', '', make('span', 'preview', lines[0]?.slice(0, 200)), make('span', 'aside', size));
  return make('details', 'fold', summary, passage(text));
}

/** @type {(line: Line, agent: string) => HTMLElement} */
function entry(line, agent) {
  const { kind, tool, at, isError, isSubagent } = line;
  if (kind === 'gap') return make('li', 'gap', String(line.text));
  const speaker = isError ? '✕ Error' : kind === 'text' ? agent : (SPEAKERS[kind] ?? 'Note');
  const time = at !== undefined && `${Math.floor(at / 60)}:${String(at % 60).padStart(2, '0')}`;
  const who = make('div', 'who', tool ? searchable(tool) : speaker, isSubagent && make('span', 'aside', ' subagent'));
  const classes = `entry is-${kind}${isError ? ' is-error' : ''}${isSubagent ? ' is-subagent' : ''}`;
  return make('li', classes, who, content(line), make('span', 'aside at', time));
}

/**
 * Puts each output under its call: tools that run side by side answer in any order.
 * @type {(lines: Line[]) => Line[]}
 */
function paired(lines) {
  /** @type {Map<string, Line[]>} */
  const calls = new Map();
  /** @type {Line[][]} */
  const groups = [];
  for (const line of lines) {
    const caller = line.kind === 'output' && line.call && calls.get(line.call);
    const group = caller || [];
    group.push(line);
    if (!caller) groups.push(group);
    if (line.kind === 'call' && line.call) calls.set(line.call, group);
    // A subagent's work comes between the call that starts it and that call's output.
    if (line.isSubagent && line.kind === 'prompt') calls.clear();
  }
  return groups.flat();
}

/** @type {(transcript: TranscriptView, agent: string, isOpen: boolean) => HTMLElement} */
function transcript({ name, files, lines }, agent, isOpen) {
  const rows = paired(lines).map((line) => entry(line, agent));
  const entries = lines.length > 0 ? listOf('ol', 'entries', rows) : make('p', '', 'Nothing was logged.');
  const source = make('p', 'aside said', `From ${files.join('\n')}`);
  const details = make(
    'details',
    'transcript',
    make('summary', '', `Transcript: ${name}`),
    entries,
    files.length > 0 && source,
  );
  details.toggleAttribute('open', isOpen);
  return details;
}

/** @type {(span: SpanView | string) => HTMLElement} */
function timelineRow(span) {
  if (typeof span === 'string') return make('li', 'gap', span);
  const bar = make('span', `bar ${span.kind}${span.isGood ? '' : ' is-bad'}`);
  bar.style.left = `${span.left}%`;
  if (span.kind !== 'wake') bar.style.width = `${span.width}%`;
  const kind = !span.label.toLowerCase().startsWith(span.kind) && make('span', 'aside', `${span.kind} `);
  const label = make('span', '', kind, span.label, ' ', !span.isGood && make('b', 'problem', '✕ problem'));
  return make('li', '', label, make('span', 'track', bar), make('span', 'aside', span.time));
}

/** @type {(check: AttemptView['checks'][number]) => HTMLElement} */
const checkRow = ({ check, passed, detail }) =>
  make(
    'li',
    '',
    badge(passed ? 'passed' : 'failed'),
    make('div', 'said', make('b', 'text', check), ' ', searchable(detail)),
  );

/** @type {(facts: AttemptView['facts']) => HTMLElement} */
const factList = (facts) =>
  listOf(
    'dl',
    'facts',
    facts.map(([name, value]) => make('div', '', make('dt', '', name), make('dd', 'said', value))),
  );

/** @type {(cause: NonNullable<AttemptView['rootCause']>, status: AttemptView['status']) => HTMLElement} */
const rootCausePanel = ({ code, detail, facts }, status) =>
  make(
    'div',
    `root-cause ${status}`,
    make('h3', '', 'Root cause ', make('code', 'text', code)),
    detail !== '' && passage(detail),
    facts.length > 0 && factList(facts),
  );

/** @type {(worker: WorkerView) => HTMLElement} */
function workerRow({ label, status, figures, error, transcript: view, isBlamed }) {
  const [tone, sign] = status === 'ok' ? ['passed', '✓'] : status === 'running' ? ['unjudged', '…'] : ['failed', '✕'];
  const about = make(
    'div',
    '',
    make('p', '', make('b', 'text', label), ' ', make('span', 'aside', figures)),
    error !== null && passage(error),
    view ? transcript(view, 'Worker', isBlamed) : make('p', 'aside', 'It has left no transcript.'),
  );
  return make('li', '', make('span', `badge ${tone}`, `${sign} ${status}`), about);
}

/** @type {(title: string, tag: string, classes: string, rows: HTMLElement[]) => Child} */
const titled = (title, tag, classes, rows) =>
  rows.length > 0 && make('div', '', make('h3', '', title), listOf(tag, classes, rows));

/** @type {(view: AttemptView) => HTMLElement} */
function attempt({ status, rootCause, detail, facts, checks, workers, timeline, transcripts }) {
  return listOf('div', 'attempt', [
    rootCause && rootCausePanel(rootCause, status),
    detail !== '' && passage(detail),
    factList(facts),
    titled('Checks', 'ul', 'checks', checks.map(checkRow)),
    titled('Workers', 'ul', 'workers', workers.map(workerRow)),
    titled('Timeline', 'ol', 'timeline', timeline.map(timelineRow)),
    ...transcripts.map((view) => transcript(view, 'Claude', true)),
  ]);
}

/** @type {(view: AttemptView) => HTMLElement} */
function earlierAttempt(view) {
  const title = make(
    'summary',
    '',
    `Earlier attempt ${view.attempt} `,
    badge(view.status),
    ' ',
    make('code', '', view.cause),
  );
  return make('details', 'earlier', title, attempt(view));
}

/** @type {(trial: EventTarget | null) => void} */
function build(trial) {
  if (!(trial instanceof HTMLDetailsElement) || !trial.matches('.trial[open]') || trial.children.length > 1) return;
  /** @type {[AttemptView, ...AttemptView[]]} */
  const [last, ...earlier] = JSON.parse(document.getElementById(`${trial.id}-data`)?.textContent ?? '');
  trial.append(listOf('div', 'body', [...earlier.reverse().map(earlierAttempt), attempt(last)]));
  trial.dispatchEvent(new Event('built'));
}

// Neither event bubbles, so both are caught on their way down.
document.addEventListener('toggle', ({ target }) => build(target), true);
document.addEventListener(
  'reveal',
  ({ target }) => {
    if (target instanceof HTMLDetailsElement) target.open = true;
    build(target);
  },
  true,
);
for (const trial of document.querySelectorAll('.trial[open]')) build(trial);
