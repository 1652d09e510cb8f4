// Draws the four panes and keeps their selections together. A program's text only ever becomes text nodes.
'use strict';

const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const { bodies, origins, sites } = data;
const panes = ['source', 'tree', 'graph', 'code'].map(byId);

// The rows of the phase on show and of the last one, from which the code comes, by node id.
let shownNodes;
const finalNodes = nodesOf(data.phases.at(-1));
// Gives what is selected, anew for each phase.
let selection = () => ({});
let matches = [];
let currentMatch = -1;

function element(tag, className, attributes, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const [name, value] of Object.entries(attributes)) {
    if (name === 'depth' || name === 'height') made.style.setProperty(`--${name}`, value);
    else if (value !== undefined) made.dataset[name] = value;
  }
  made.append(...children);
  return made;
}

function fill(pane, children) {
  const fragment = new DocumentFragment();
  for (const child of children) fragment.append(child);
  pane.replaceChildren(fragment);
}

// The browser lays out only the chunks in view, which keeps a large function quick.
function chunks(rows) {
  const size = 100;
  return Array.from({ length: Math.ceil(rows.length / size) }, (_, index) => {
    const own = rows.slice(index * size, (index + 1) * size);
    return element('div', 'chunk', { height: own.length }, ...own);
  });
}

function nodesOf(phase) {
  const rows = phase.blocks.flatMap(block => [block.head, ...block.rows]).map(index => data.rows[index]);
  return new Map(rows.map(row => [row.id, row]));
}

const figure = frequency => (frequency === null ? 'unknown' : String(Number(frequency.toPrecision(3))));
const lineKey = ({ body, line }) => `${bodies[body]?.excerpt}:${line}`;
const calleeOf = site => site.callee ?? '?';

// Sites come in pre-order, so the one that inlined a site's function is the last one with a shorter path.
function placeSites() {
  const inlinedBy = new Map(bodies.map((body, index) => [body.site, index]));
  const path = [0];
  sites.forEach((site, index) => {
    site.body = path[site.path.length - 1];
    path[site.path.length] = inlinedBy.get(index);
  });
}

// The sites that inlined a body, from the innermost out.
function sitesAround(body) {
  const { site, call } = bodies[body];
  return call === null ? [] : [site, ...sitesAround(origins[call].body)];
}

function drawSource() {
  const marks = new Map();
  sites.forEach((site, index) => {
    const columns = marks.get(lineKey(site)) ?? new Map();
    marks.set(lineKey(site), columns.set(site.column, [...(columns.get(site.column) ?? []), index]));
  });
  fill(byId('source'), data.excerpts.flatMap((excerpt, number) => {
    const lines = excerpt.text.split(/\r\n|[\n\r\u2028\u2029]/).map((text, offset) => {
      const line = excerpt.line + offset;
      const row = element('div', 'row', { line, key: `${number}:${line}` });
      drawLine(row, [...text], offset === 0 ? excerpt.column : 1, marks.get(row.dataset.key) ?? []);
      return row;
    });
    return [element('h3', '', {}, excerpt.name, ' ', element('small', '', {}, excerpt.file)), ...lines];
  }));
}

// Marks the name of each call with the heat of its hottest copy.
function drawLine(row, characters, firstColumn, marks) {
  let done = 0;
  for (const [column, own] of [...marks].sort(([left], [right]) => left - right)) {
    const start = Math.max(column - firstColumn, done);
    let end = start;
    while (/[\p{ID_Continue}$#]/u.test(characters[end] ?? '')) end++;
    end = Math.max(end, start + 1);
    const heats = own.map(index => data.heats[index]).filter(heat => heat !== null);
    const heat = heats.length > 0 ? Math.max(...heats) : null;
    const mark = element('span', 'call', { heat, sites: own }, characters.slice(start, end).join(''));
    row.append(characters.slice(done, start).join(''), mark);
    done = end;
  }
  row.append(characters.slice(done).join(''));
}

// A target's share where the site has others, and whose counts these are where they are one caller's.
function profileNotes({ share, profile_owner: owner }) {
  const part = share !== null && share < 1 && `${Math.round(share * 100)}% of the site`;
  return [part, owner !== null && `in the profile for ${owner}`].filter(Boolean);
}

function drawTree() {
  const rows = sites.map((site, index) => element('div', 'row', { sites: index, depth: site.path.length - 1 },
    element('span', '', { heat: data.heats[index] }, ` ${figure(site.frequency)} `),
    ' ', element('b', '', {}, calleeOf(site)),
    ' ', element('span', site.inlined ? 'inlined' : 'refused', {}, site.inlined ? 'inlined' : 'not inlined'),
    element('small', '', {}, `${site.line}:${site.column} ${site.reason}: ${site.detail}`),
    element('small', '', {}, profileNotes(site).join('; '))));
  fill(byId('tree'), rows.length > 0 ? rows : [element('p', '', {}, 'The function has no call site.')]);
}

function drawGraph() {
  const phase = data.phases[byId('phase').selectedIndex];
  const links = (arrow, blocks) => blocks.flatMap((block, index) =>
    [index === 0 ? ` ${arrow} ` : ', ', element('a', '', { block }, `b${block}`)]);
  shownNodes = nodesOf(phase);
  fill(byId('graph'), phase.blocks.map((block, number) => {
    const { id, text } = data.rows[block.head];
    const head = element('div', 'row head', { node: id },
      `b${number}: ${text.replace(/\(\)$/, '')}`, ...links('←', block.from), ...links('→', block.to));
    const rows = [head, ...block.rows.map(index => drawNode(data.rows[index]))];
    return element('div', block.depth > 0 ? 'block loop' : 'block', { depth: block.depth }, ...chunks(rows));
  }));
}

function drawNode({ id, text, origin, heat }) {
  const isState = /^n\d+ = (FrameState|VirtualCell|DeferredBigInt)/.test(text);
  if (heat === undefined) return element('div', isState ? 'row state' : 'row', { node: id }, text);
  const decisions = origins[origin].sites.map(index => `${calleeOf(sites[index])}: ${sites[index].reason}`);
  return element('div', 'row', { node: id },
    element('span', 'call', { heat }, text), ' ', element('small', '', {}, decisions.join(', ')));
}

function drawCode() {
  const lines = [...data.code[byId('language').value], ...data.addresses.map(text => [`; ${text}`, null])];
  fill(byId('code'), chunks(lines.map(([text, node]) => element('div', 'row', { node: node ?? undefined }, text || ' '))));
}

// A selection has sets of `lines`, `sites` and `related` sites, a function that gives a node's class, and `details`.

function selectSites(indices) {
  const chosen = new Set(indices);
  const isInside = bodies.map((_, body) => sitesAround(body).some(site => chosen.has(site)));
  const classOf = ({ origin }) => {
    const { sites: own = [], body } = origins[origin] ?? {};
    return own.some(site => chosen.has(site)) ? 'selected' : isInside[body] && 'related';
  };
  return {
    sites: chosen,
    related: new Set([...sites.keys()].filter(index => isInside[sites[index].body])),
    lines: new Set(indices.map(index => lineKey(sites[index]))),
    classOf,
    details: indices.map(index => element('div', '', {}, describe(sites[index]))),
  };
}

function describe(site) {
  const product = site.call_count === null ? '' :
    ` = ${site.call_count} calls / ${site.invocation_count} runs × ${figure(site.caller_frequency)}`;
  return `${[...site.path, calleeOf(site)].join(' > ')} at ${site.file}:${site.line}:${site.column}: ` +
    `${site.inlined ? 'inlined' : 'not inlined'}, ${site.reason} (${site.detail}${site.flag ? `; see ${site.flag}` : ''}). ` +
    `${[`Frequency ${figure(site.frequency)}${product}`, ...profileNotes(site)].join('; ')}.`;
}

function selectLine(key) {
  return {
    sites: new Set([...sites.keys()].filter(index => lineKey(sites[index]) === key)),
    lines: new Set([key]),
    classOf: ({ origin }) => origin in origins && lineKey(origins[origin]) === key && 'selected',
  };
}

function selectNode(id) {
  const node = shownNodes.get(id) ?? finalNodes.get(id);
  const origin = origins[node?.origin];
  if (!origin) return {};
  const users = [...shownNodes.values()].filter(user => user.inputs.some(([, input]) => input === id)).map(it => it.id);
  const inputs = kind => node.inputs.filter(([other]) => other === kind).map(([, input]) => input);
  const links = ([label, ids]) => {
    const shown = ids.filter(it => shownNodes.has(it));
    return shown.length === 0 ? [] : [` · ${label}`, ...shown.flatMap(it => [' ', element('a', '', { node: it }, `n${it}`)])];
  };
  const edges = [...['value', 'state', 'effect', 'control'].map(kind => [kind, inputs(kind)]), ['used by', users]];
  const related = new Set(inputs('value'));
  return {
    sites: new Set(origin.sites),
    related: new Set(sitesAround(origin.body)),
    lines: new Set([lineKey(origin)]),
    node: id,
    classOf: other => (other.id === id ? 'selected' : related.has(other.id) && 'related'),
    details: [
      element('div', '', {}, element('b', '', {}, node.text), node.type ? `: ${node.type}` : ''),
      element('div', '', {}, `in ${bodies[origin.body].name}, line ${origin.line}`, ...edges.flatMap(links)),
    ],
  };
}

// Marks the selection in every pane, and scrolls to it in all but the one that was clicked.
function showSelection(clicked) {
  const chosen = selection();
  const nodeClass = nodes => ({ node }) => nodes.has(Number(node)) && chosen.classOf?.(nodes.get(Number(node)));
  const classes = {
    source: ({ key }) => chosen.lines?.has(key) && 'selected',
    tree: ({ sites: site }) => (chosen.sites?.has(Number(site)) ? 'selected' : chosen.related?.has(Number(site)) && 'related'),
    graph: nodeClass(shownNodes),
    code: nodeClass(finalNodes),
  };
  for (const pane of panes) {
    for (const row of pane.querySelectorAll('.row')) {
      const name = classes[pane.id](row.dataset);
      row.classList.toggle('selected', name === 'selected');
      row.classList.toggle('related', name === 'related');
      row.classList.toggle('pinned', Number(row.dataset.node) === chosen.node);
    }
  }
  for (const pane of panes.filter(it => it !== clicked)) {
    const targets = ['.selected.pinned', '.selected:has(.call)', '.selected:not(.state)', '.related:not(.state)'];
    reveal(pane, targets.map(target => pane.querySelector(target)).find(Boolean));
  }
  if (chosen.classOf) fill(byId('details'), chosen.details ?? []);
}

function reveal(pane, row) {
  if (!row) return;
  const [inner, outer] = [row, pane].map(it => it.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) row.scrollIntoView({ block: 'center' });
}

function onClick({ target }) {
  const { block, sites: indices, node, key } = target.closest('[data-block], [data-sites], [data-node], [data-key]')?.dataset ?? {};
  let pane = target.closest('.pane');
  if (block) {
    const head = Number(byId('graph').children[block].querySelector('.head').dataset.node);
    [selection, pane] = [() => selectNode(head), null];
  } else if (indices) selection = () => selectSites(indices.split(',').map(Number));
  else if (node) selection = () => selectNode(Number(node));
  else if (key) selection = () => selectLine(key);
  else return;
  showSelection(pane);
}

function search() {
  const wanted = byId('search').value.toLowerCase();
  const rows = [...document.querySelectorAll('.row')];
  matches = rows.filter(row => row.classList.toggle('match', wanted !== '' && row.textContent.toLowerCase().includes(wanted)));
  currentMatch = -1;
  document.querySelector('.current')?.classList.remove('current');
  byId('matches').value = wanted === '' ? '' : `${matches.length} found`;
}

function goToMatch(step) {
  if (matches.length === 0) return;
  matches[currentMatch]?.classList.remove('current');
  currentMatch = ((step < 0 ? Math.max(currentMatch, 0) : currentMatch) + step + matches.length) % matches.length;
  matches[currentMatch].classList.add('current');
  reveal(matches[currentMatch].closest('.pane'), matches[currentMatch]);
  byId('matches').value = `${currentMatch + 1} of ${matches.length}`;
}

function onKey(event) {
  if (event.target === byId('search')) {
    if (event.key === 'Enter') goToMatch(event.shiftKey ? -1 : 1);
  } else if (event.key === '/') {
    event.preventDefault();
    byId('search').select();
  } else if (event.key === '[' || event.key === ']') {
    const index = byId('phase').selectedIndex + (event.key === '[' ? -1 : 1);
    if (!(index in data.phases)) return;
    byId('phase').selectedIndex = index;
    redraw(drawGraph);
  }
}

function redraw(draw) {
  draw();
  search();
  showSelection();
}

byId('target').textContent = data.target;
byId('phase').append(...data.phases.map(({ name, size }) => new Option(`${name} (${size} nodes)`, name, false, name === data.phase)));
byId('phase').addEventListener('change', () => redraw(drawGraph));
byId('language').addEventListener('change', () => redraw(drawCode));
byId('states').addEventListener('change', ({ target }) => byId('graph').classList.toggle('states', target.checked));
byId('search').addEventListener('input', search);
document.addEventListener('click', onClick);
document.addEventListener('keydown', onKey);
placeSites();
drawSource();
drawTree();
drawGraph();
drawCode();
