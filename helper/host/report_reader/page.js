// SPDX-License-Identifier: GPL-2.0
// The static parts of the page: sorting, collapsing, searching, and the choice of event.
'use strict';

const searchBox = document.querySelector('nav input');

function sortTable(header) {
  const table = header.closest('table'), column = header.cellIndex, previous = header.ariaSort;
  const sign = (previous ? previous == 'descending' : !column) ? 1 : -1;
  const compareText = new Intl.Collator(undefined, {numeric: true}).compare;
  const rows = Array.from(table.tBodies, body => {
    const cell = body.rows[0].cells[column];
    return {value: Number(cell.dataset.v ?? NaN), text: cell.textContent, body};
  });

  rows.sort((a, b) => isNaN(a.value) - isNaN(b.value) ||
    sign * (isNaN(a.value) ? compareText(a.text, b.text) : a.value - b.value));
  for (const other of header.parentNode.cells) other.removeAttribute('aria-sort');
  header.ariaSort = sign > 0 ? 'ascending' : 'descending';
  table.replaceChildren(table.tHead);
  for (const row of rows) table.append(row.body);
}

// Shows or hides the rows that follow the button's: a probe's groups, or a call's stack.
function toggleRows(button) {
  const expanded = button.ariaExpanded == 'false';

  button.ariaExpanded = expanded;
  for (const row of Array.from(button.closest('tbody').rows).slice(1)) row.hidden = !expanded;
}

function updatePage() {
  const query = searchBox.value.toLowerCase();
  const sections = Array.from(document.querySelectorAll('section'));
  const event = Math.max(0, sections.findIndex(section => section.dataset.hash == location.hash));
  const isMatch = element => element.textContent.toLowerCase().includes(query);

  sections.forEach((section, index) => section.hidden = index != event);
  document.querySelectorAll('nav a').forEach((link, index) =>
    link.ariaCurrent = index == event ? 'page' : null);
  for (const body of sections[event].querySelectorAll('.probes tbody'))
    body.hidden = !isMatch(body.querySelector('.name'));
  for (const details of document.querySelectorAll('#slowest details'))
    details.hidden = !isMatch(details.firstElementChild);
  globalThis.updateTree?.(event, query);
}

document.addEventListener('click', ({target}) => {
  if (target.matches('.probes th button')) sortTable(target.parentNode);
  if (target.matches(':is(.probes, #slowest) .toggle')) toggleRows(target);
});
// A name that is cut off is whole in its tooltip.
document.addEventListener('mouseover', ({target}) => {
  const cell = target.closest('.name');

  if (cell && cell.scrollWidth > cell.clientWidth) cell.title = cell.textContent;
});
searchBox.oninput = onhashchange = updatePage;
updatePage();
