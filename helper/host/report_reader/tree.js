// SPDX-License-Identifier: GPL-2.0
// The flame graph and the call tree. Only what is visible becomes an element, so the size of the
// document does not depend on the number of nodes. A node is an index, and follows its parent.
'use strict';

globalThis.updateTree = (() => {
  const MAX_FRAMES = 2000, MAX_LEVELS = 200, MAX_ANCESTORS = 12;
  const MIN_FRAME_WIDTH = 0.001, MIN_LABEL_WIDTH = 0.035; // as fractions of the graph
  const LEVEL_HEIGHT = 18; // in pixels, as in page.css
  const CHILDREN_PER_PAGE = 50, ROWS_PER_PAGE = 1000, MAX_INDENT = 40, MAX_SEARCH_PATHS = 50;
  const HOT_PATH_SHARE = 0.2, HOT_PATH_DEPTH = 12;

  const getElement = id => document.getElementById(id);
  const readData = id => JSON.parse(getElement(id).textContent);
  const flame = getElement('flame'), pathRows = getElement('paths').tBodies[0];
  const tree = readData('tree');
  const names = Array.from(getElement('names').children, item => item.textContent);
  const remarks = new Map(Array.from(getElement('remarks').children,
    item => [item.value, item.textContent]));
  const overflowNodes = new Set(tree.overflowNodes);
  const ROOT = tree.parent.length; // the parent of the report's roots
  const parents = tree.parent.map(parent => parent < 0 ? ROOT : parent);
  const children = Array.from({length: ROOT + 1}, () => []);
  parents.forEach((parent, node) => children[parent].push(node));

  const costsByEvent = [];
  let costs; // the columns of the current event
  let query, isMatchingProbe;
  let zoomedNode = ROOT;
  let searchPaths = null; // during a search, the nodes on the paths to the costliest matches
  const childLimits = new Map(); // for each expanded node, how many of its children are listed
  let rowLimit = ROWS_PER_PAGE;

  const getName = node => node == ROOT ? 'all' :
    (overflowNodes.has(node) ? tree.overflowName + ' ' : '') + names[tree.probe[node]];
  const getShare = node => costs.cost[node] / costs.cost[ROOT] || 0;
  const isMatch = node => node != ROOT && isMatchingProbe[tree.probe[node]];
  // The helper prints a value that is smaller than its error bound as "<" and the bound.
  const isUncertain = node => node != ROOT && costs.total[node].startsWith('<');
  const compareCosts = (a, b) => costs.cost[b] - costs.cost[a] || a - b;
  const getSortedChildren = node => children[node].sort(compareCosts);
  const formatShare = share => (100 * share).toFixed(1) + '%';

  function getAncestors(node) {
    const ancestors = [];

    while (node != ROOT) ancestors.push(node = parents[node]);
    return ancestors.reverse();
  }

  function createElement(tag, text, className = '') {
    return Object.assign(document.createElement(tag), {textContent: text, className});
  }

  function getHue(name) {
    let hash = 0;

    for (let i = 0; i < name.length; i++) hash = (hash * 31 + name.charCodeAt(i)) >>> 0;
    return 8 + hash % 44;
  }

  function createFrame(node, left, width, level, isAncestor) {
    const name = getName(node);
    const frame = createElement('div', width < MIN_LABEL_WIDTH ? '' : name,
      isMatch(node) ? 'match' : isAncestor || node == ROOT ? 'ancestor' :
        isUncertain(node) ? 'uncertain' : '');

    frame.dataset.node = node;
    frame.style.cssText =
      `left:${100 * left}%;width:${100 * width}%;--level:${level};--hue:${getHue(name)}`;
    return frame;
  }

  function describeNode(node) {
    if (node == ROOT) return 'all probed calls';
    return `${getName(node)}\ntotal ${costs.total[node]}` +
      (isUncertain(node) ? '' : ` (${formatShare(getShare(node))})`) +
      `, self ${costs.self[node]}\n${tree.calls[node]} calls, mean ${costs.mean[node]}\n` +
      (remarks.get(node) ?? '');
  }

  // A match inside another one is part of that one's cost.
  function getMatchedShare() {
    const isInsideMatch = new Uint8Array(ROOT + 1);
    let share = 0;

    for (let node = 0; node < ROOT; node++) {
      isInsideMatch[node] = isInsideMatch[parents[node]] || isMatch(node);
      if (isMatch(node) && !isInsideMatch[parents[node]]) share += getShare(node);
    }
    return share;
  }

  function renderFlameGraph() {
    const ancestors = getAncestors(zoomedNode), scale = costs.cost[zoomedNode];
    const frames = document.createDocumentFragment();
    let row = [{node: zoomedNode, left: 0, width: 1}], level = 0, frameCount = 0;

    ancestors.splice(1, ancestors.length - MAX_ANCESTORS);
    for (const node of ancestors) frames.append(createFrame(node, 0, 1, level++, true));
    for (; row.length && level < MAX_LEVELS && frameCount < MAX_FRAMES; level++) {
      const nextRow = [];

      for (let {node, left, width} of row) {
        frames.append(createFrame(node, left, width, level, false));
        frameCount++;
        for (const child of getSortedChildren(node)) {
          width = costs.cost[child] / scale;
          if (!(width >= MIN_FRAME_WIDTH)) break;
          nextRow.push({node: child, left, width});
          left += width;
        }
      }
      row = nextRow;
    }
    flame.style.height = level * LEVEL_HEIGHT + 'px';
    flame.replaceChildren(frames);
    getElement('flame-status').textContent =
      (query ? `Matches have ${formatShare(getMatchedShare())} of the cost. ` : '') +
      (row.length ? 'Click a frame to see deeper ones.' : 'Click a frame to zoom.') +
      (flame.querySelector('.uncertain') ? ' Hatched frames are within their error bounds.' : '');
  }

  function createPathRow(depth, texts, ...label) {
    const row = document.createElement('tr'), cell = createElement('td', '', 'text');

    cell.style.setProperty('--depth', Math.min(depth, MAX_INDENT));
    if (depth > MAX_INDENT) cell.append(createElement('small', `[${depth + 1}] `));
    cell.append(...label);
    row.append(...texts.map(text => createElement('td', text)), cell);
    return row;
  }

  function createButton(text, className, action) {
    const button = createElement('button', text, className);

    button.onclick = () => {
      const index = button.closest('tr').sectionRowIndex;

      action();
      renderCallTree();
      pathRows.rows[index]?.querySelector('button')?.focus({preventScroll: true});
    };
    return button;
  }

  function createMoreRow(depth, text, action) {
    return createPathRow(depth, Array(5).fill(''), createElement('span', '', 'toggle'),
      createButton(text, 'more', action));
  }

  function createNodeRow(node, depth) {
    let toggle = createElement('span', '', 'toggle');

    if (children[node].length) {
      toggle = createButton('', 'toggle',
        () => childLimits.delete(node) || childLimits.set(node, CHILDREN_PER_PAGE));
      toggle.ariaExpanded = childLimits.has(node);
      toggle.ariaLabel = 'Callees';
    }
    const row = createPathRow(depth,
      [isUncertain(node) ? '' : formatShare(getShare(node)), costs.total[node], costs.self[node],
        tree.calls[node], costs.mean[node]],
      toggle, createElement(isMatch(node) ? 'mark' : 'span', getName(node), 'function'),
      ' ', createElement('small', remarks.get(node) ?? ''));

    row.style.setProperty('--share', formatShare(getShare(node)));
    row.classList.toggle('selected', node == zoomedNode);
    return row;
  }

  function renderCallTree() {
    const rows = [], pending = [], zoomedPath = new Set([...getAncestors(zoomedNode), zoomedNode]);
    const pushChildren = (parent, depth) => {
      const limit = childLimits.get(parent), all = getSortedChildren(parent);
      const listed = all.filter((node, index) =>
        index < limit || zoomedPath.has(node) || searchPaths?.has(node));

      if (listed.length < all.length)
        pending.push(() => rows.push(createMoreRow(depth,
          `${(all.length - listed.length).toLocaleString('en')} more`,
          () => childLimits.set(parent, limit + CHILDREN_PER_PAGE))));
      for (const node of listed.reverse())
        pending.push(() => {
          rows.push(createNodeRow(node, depth));
          if (childLimits.has(node)) pushChildren(node, depth + 1);
        });
    };

    pushChildren(ROOT, 0);
    while (pending.length && rows.length < rowLimit) pending.pop()();
    if (pending.length) rows.push(createMoreRow(0, 'more rows', () => rowLimit += ROWS_PER_PAGE));
    pathRows.replaceChildren(...rows);
  }

  function expandHotPath() {
    let node = ROOT;

    for (let depth = 0; depth < HOT_PATH_DEPTH; depth++) {
      childLimits.set(node, CHILDREN_PER_PAGE);
      node = getSortedChildren(node)[0];
      if (node === undefined || getShare(node) < HOT_PATH_SHARE) break;
    }
  }

  // Other children are behind a "more" row, because the limit of each expanded node is 0.
  function expandSearchPaths() {
    const matches = parents.map((_, node) => node).filter(isMatch).sort(compareCosts);

    searchPaths = new Set();
    childLimits.set(ROOT, 0);
    for (let node of matches.slice(0, MAX_SEARCH_PATHS))
      for (; node != ROOT && !searchPaths.has(node); node = parents[node]) {
        searchPaths.add(node);
        childLimits.set(parents[node], 0);
      }
  }

  function scrollToRow(row) {
    const pane = pathRows.closest('.pane');

    pane.scrollTop = row ? row.offsetTop - pane.clientHeight * 2 / 3 : 0;
  }

  flame.onmouseover = ({target}) => {
    if (target != flame) target.title = describeNode(Number(target.dataset.node));
  };
  flame.onclick = ({target}) => {
    if (target == flame) return;
    zoomedNode = Number(target.dataset.node);
    for (const node of getAncestors(zoomedNode)) childLimits.set(node, childLimits.get(node) ?? 0);
    childLimits.set(zoomedNode, CHILDREN_PER_PAGE);
    renderFlameGraph();
    renderCallTree();
    scrollToRow(pathRows.querySelector('.selected'));
  };

  return (event, newQuery) => {
    costs = costsByEvent[event] ??= readData('costs' + event);
    costs.cost[ROOT] = children[ROOT].reduce((sum, node) => sum + costs.cost[node], 0);
    if (newQuery !== query) {
      query = newQuery;
      isMatchingProbe = names.map(name => query != '' && name.toLowerCase().includes(query));
      searchPaths = null;
      childLimits.clear();
      if (query) expandSearchPaths();
      else expandHotPath();
    }
    renderFlameGraph();
    renderCallTree();
    if (query) scrollToRow(pathRows.querySelector('tr:has(mark)'));
  };
})();
