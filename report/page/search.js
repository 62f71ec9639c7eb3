// Finds trials: by the filters, by a text in them, or by a link.

/** @typedef {import('../html/attempt-view.js').AttemptView} AttemptView */

const TYPING_PAUSE_MS = 150;
const SNIPPET = { before: 30, after: 90 };

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const query = /** @type {HTMLInputElement} */ (byId('query'));
const selects = [...byId('controls').querySelectorAll('select')];
const trials = [...byId('trial-list').querySelectorAll('details')].filter((one) => one.matches('.trial'));

/** @type {Map<Element, string[]>} */
const texts = new Map();
/** @type {RegExp | null} */
let pattern = null;
let searched = '';
let pause = 0;

/** @type {(trial: Element) => string[]} */
function textsOf(trial) {
  /** @type {(view: AttemptView) => unknown[]} */
  const partsOf = ({ rootCause, detail, checks, workers, transcripts }) => [
    [rootCause?.code, rootCause?.detail, detail],
    checks.map((one) => [one.check, one.detail]),
    workers.map(({ label, error }) => [label, error]),
    [...workers.flatMap(({ transcript }) => transcript ?? []), ...transcripts].map(({ lines }) =>
      lines.map(({ kind, tool, text }) => kind !== 'gap' && [tool, text]),
    ),
  ];
  /** @type {string[]} */
  const found =
    texts.get(trial) ??
    JSON.parse(byId(`${trial.id}-data`).textContent)
      .map(partsOf)
      .flat(5)
      .filter((/** @type {unknown} */ part) => typeof part === 'string');
  texts.set(trial, found);
  return found;
}

/** @type {(element: Element, text: string) => void} */
function fill(element, text) {
  const parts = document.createDocumentFragment();
  // The pattern is one group, so every second piece is a match.
  for (const [index, piece] of (pattern ? text.split(pattern) : [text]).entries()) {
    parts.append(index % 2 ? Object.assign(document.createElement('mark'), { textContent: piece }) : piece);
  }
  element.replaceChildren(parts);
}

/** @type {(element: Element) => void} */
function unfoldAround(element) {
  for (let fold = element.closest('.body details'); fold; fold = fold.parentElement?.closest('.body details') ?? null) {
    fold.toggleAttribute('open', true);
  }
}

/** @type {(scope: Element) => void} */
function markMatches(scope) {
  for (const element of scope.querySelectorAll('.text')) {
    const hasMatch = pattern !== null && element.textContent.search(pattern) !== -1;
    if (hasMatch || element.children.length > 0) fill(element, element.textContent);
    // An earlier attempt stays shut until its match is gone to, as it would push the trial's result out of sight.
    if (hasMatch) element.closest('.fold')?.toggleAttribute('open', true);
  }
}

/** @type {(number: number, one: string, many: string) => string} */
const count = (number, one, many) => `${number.toLocaleString('en')} ${number === 1 ? one : many}`;

/**
 * Counts a trial's matches, and shows the first in its row.
 * @type {(trial: Element, wanted: RegExp) => number}
 */
function searchIn(trial, wanted) {
  const matches = textsOf(trial).reduce((sum, text) => sum + (text.match(wanted)?.length ?? 0), 0);
  if (matches === 0) return 0;
  const text = textsOf(trial).find((one) => one.search(wanted) !== -1) ?? '';
  const at = text.search(wanted);
  const snippet = Object.assign(document.createElement('span'), { className: 'snippet' });
  fill(snippet, text.slice(Math.max(0, at - SNIPPET.before), at + searched.length + SNIPPET.after));
  snippet.prepend(`${count(matches, 'match', 'matches')}: ${at > SNIPPET.before ? '…' : ''}`);
  trial.firstElementChild?.append(snippet);
  return matches;
}

function update() {
  clearTimeout(pause);
  searched = query.value;
  pattern = searched.trim() ? new RegExp(`(${searched.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'giu') : null;
  const chosen = selects.filter(({ selectedIndex }) => selectedIndex > 0);
  let [shown, matches] = [0, 0];
  for (const trial of trials) {
    trial.querySelector('.snippet')?.remove();
    const isChosen = chosen.every(({ name, value }) => trial.dataset[name] === value);
    const own = isChosen && pattern ? searchIn(trial, pattern) : 0;
    trial.hidden = !isChosen || (pattern !== null && own === 0);
    if (trial.hidden) continue;
    markMatches(trial);
    shown += 1;
    matches += own;
  }
  const isNarrowed = pattern !== null || chosen.length > 0;
  const all = count(trials.length, 'trial', 'trials');
  const share = isNarrowed ? `${shown.toLocaleString('en')} of ${all}` : all;
  const parts = [pattern && count(matches, 'match', 'matches'), selects.length > 0 && share];
  byId('shown').textContent = parts.filter(Boolean).join(' in ');
  byId('clear').hidden = !isNarrowed;
  for (const id of ['previous', 'next']) byId(id).hidden = matches === 0;
}

/** @type {(filters: DOMStringMap) => void} */
function showOnly(filters) {
  query.value = '';
  for (const select of selects) {
    const wanted = [...select.options].findLastIndex(({ value }) => value === filters[select.name]);
    select.selectedIndex = Math.max(0, wanted);
  }
  update();
}

/** @type {(trial: Element) => HTMLElement[]} */
function revealMarks(trial) {
  trial.dispatchEvent(new Event('reveal'));
  return [...trial.querySelectorAll('mark')].filter((mark) => mark.closest('.body'));
}

/** @type {(step: 1 | -1) => void} */
function goToMatch(step) {
  if (query.value !== searched) update();
  const shown = trials.filter(({ hidden }) => !hidden);
  if (pattern === null || shown.length === 0) return;
  const current = document.querySelector('mark.current');
  const place = shown.findIndex((trial) => trial.contains(current));
  const marks = shown[place] ? revealMarks(shown[place]) : [];
  const neighbour = shown.at(place === -1 ? Math.min(step, 0) : (place + step) % shown.length);
  const target =
    marks[marks.findIndex((mark) => mark.matches('.current')) + step] ??
    (neighbour && revealMarks(neighbour).at(Math.min(step, 0)));
  if (!target) return;
  current?.classList.remove('current');
  target.classList.add('current');
  unfoldAround(target);
  target.scrollIntoView({ block: 'center' });
  // From the search field Enter goes on to the next match, so focus follows to the button that does the same.
  if (document.activeElement === query) byId('next').focus({ preventScroll: true });
}

/** @type {(hash: string) => void} */
function goToTrial(hash) {
  const trial = trials.find(({ id }) => `#${id}` === hash);
  if (!trial) return;
  if (trial.hidden) showOnly({});
  trial.dispatchEvent(new Event('reveal'));
  trial.scrollIntoView();
  trial.querySelector('summary')?.focus({ preventScroll: true });
}

query.addEventListener('input', () => {
  clearTimeout(pause);
  pause = window.setTimeout(update, TYPING_PAUSE_MS);
});
query.addEventListener('keydown', (event) => {
  if (event.key !== 'Enter' || event.isComposing) return;
  event.preventDefault();
  goToMatch(event.shiftKey ? -1 : 1);
});
for (const select of selects) select.addEventListener('change', update);
byId('next').addEventListener('click', ({ shiftKey }) => goToMatch(shiftKey ? -1 : 1));
byId('previous').addEventListener('click', () => goToMatch(-1));
byId('clear').addEventListener('click', () => {
  showOnly({});
  query.focus();
});
document.addEventListener('built', ({ target }) => target instanceof Element && markMatches(target), true);
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === query || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  query.focus();
  query.select();
});
document.addEventListener('click', (event) => {
  const link = event.target instanceof Element ? event.target.closest('a') : null;
  if (link?.hash === '#trials' && !link.closest('nav')) showOnly(link.dataset);
  // Following the link that was followed last changes no hash.
  else if (link?.hash.startsWith('#trial-') && link.hash === location.hash) {
    event.preventDefault();
    goToTrial(link.hash);
  }
});
window.addEventListener('hashchange', () => goToTrial(location.hash));
update();
goToTrial(location.hash);
