// Uses the page of `outer` in sample.js as a reader would, and leaves the verdict as the page's only content.
try {
  const all = selector => [...document.querySelectorAll(selector)];
  const texts = selector => all(selector).map(it => it.textContent);
  const click = (selector, text) => all(selector).find(it => it.textContent.includes(text)).click();
  const set = (id, value, event) => Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event(event));
  const selectedLines = () => all('#source .selected').map(it => it.dataset.line).join();
  const has = (selector, text) => texts(selector).some(it => it.includes(text));
  const expect = (what, holds) => { if (!holds) throw new Error(`expected ${what}`); };

  expect('no element from the program', all('img').length === 0 && all('script').length === 3);
  expect('the source as text', has('#source .row', `'😀</script><!-- "'`));
  expect('the name as text', texts('#tree b').includes('</script><img src=x>"\\&amp;$DATA$'));
  expect('a mark on the name after an astral character', texts('#source .call').includes('opaque'));

  click('#tree .row', 'opaque');
  expect("the call's node", has('#graph .selected', 'JSCall[3, 1]'));
  expect("the call's line", selectedLines() === '14');
  expect("the call's instruction", texts('#code .selected').some(it => /^\s*(call|blr)/.test(it)));

  click('#source .call', 'leaf');
  expect('the site in the tree', texts('#tree .selected b').join() === 'leaf' && selectedLines() === '9');
  expect("the inlined callee's nodes", has('#graph .related', 'Multiply') && !has('#graph .selected', 'JSCall'));

  click('#tree .row', 'middle');
  set('phase', 'built', 'change');
  expect('the call before it was inlined', has('#graph .selected', 'JSCall[3, 10]'));
  const heat = name => all('#source .call').find(it => it.textContent === name).dataset.heat;
  expect('more heat on a more frequent call', heat('middle') > heat('opaque'));

  click('#graph .row:has(.call)', 'opaque');
  expect("the node's site and line", texts('#tree .selected b').join() === 'opaque' && selectedLines() === '14');

  set('phase', 'inlined', 'change');
  click('#code .row[data-node]', 'mul');
  expect("the instruction's node and line", has('#graph .selected', 'Multiply') && selectedLines() === '6');

  set('search', 'OPAQUE', 'input');
  expect('a match in three panes', ['source', 'tree', 'graph'].every(pane => has(`#${pane} .match`, 'opaque')));
  document.getElementById('search').dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }));
  expect('Enter to go to the first', all('.current')[0] === all('.match')[0]);

  document.body.textContent = 'verdict: ok';
} catch (error) {
  document.body.textContent = `verdict: ${error}`;
}
