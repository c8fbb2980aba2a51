"use strict";
// Long lists are drawn a page at a time, and the matrix has an element only where there is an edge.

const PAGE = 100, DENSE = 24, WARNING_SHARE = 0.9, USERS_SHOWN = 12;
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId("report").textContent);

// Strings among `children` become text nodes, never markup.
function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

function button(className, onclick, ...children) {
  return Object.assign(make("button", className, ...children), { onclick });
}

function fill(parent, elements) {
  parent.replaceChildren();
  for (const element of elements) parent.append(element);
  return parent;
}

function choose(element, among) {
  among.querySelector(".chosen")?.classList.remove("chosen");
  element?.classList.add("chosen");
}

function drawPages(parent, items, draw, start = 0) {
  if (!start) {
    parent.replaceChildren();
    parent.scrollTop = 0;
  }
  parent.append(...items.slice(start, start + PAGE).map(draw));
  const left = items.length - start - PAGE;
  if (left <= 0) return;
  parent.append(button("more", (event) => {
    event.target.remove();
    drawPages(parent, items, draw, start + PAGE);
  }, `Show more (${count(left)} left)`));
}

const count = (number) => number.toLocaleString("en-US");
const sum = (items, measure) => items.reduce((total, item) => total + measure(item), 0);
const most = (items, measure) => items.reduce((best, item) => Math.max(best, measure(item)), 0);
const share = (limit) => limit.used / limit.limit;
const fullest = (image) => most(image.limits, share);
const weight = (edge) => edge.members || edge.symbols.length;

function bytes(size) {
  let power = 0;
  while (size >= 1024 ** (power + 1) && power < 4) power++;
  return power ? `${(size / 1024 ** power).toFixed(1)} ${" KMGT"[power]}iB` : `${size} B`;
}

function percent(part) {
  return part > 0 && part < 0.01 ? "<1%" : `${Math.round(part * 100)}%`;
}

function some(names) {
  const rest = names.length - USERS_SHOWN;
  return names.slice(0, USERS_SHOWN).join("\n") + (rest > 0 ? `\nand ${count(rest)} more` : "");
}

function facts(pairs) {
  const known = pairs.filter(([, value]) => value);
  return make("dl", "facts", ...known.flatMap(([name, value]) =>
    [make("dt", "", name), make("dd", "", value)]));
}

function segment(className, part) {
  const element = make("i", className);
  element.style.width = `${Math.min(part, 1) * 100}%`;
  return element;
}

function sizeBar(thing, largest) {
  const kinds = ["code", "data", "gpu"].filter((kind) => thing[kind]);
  const bar = make("div", "bar", ...kinds.map((kind) => segment(kind, thing[kind] / largest)));
  bar.title = kinds.map((kind) => `${kind} ${bytes(thing[kind])}`).join(", ");
  return bar;
}

function gauge(limit) {
  const amount = limit.unit === "bytes" ? bytes : count, part = share(limit);
  const level = part > 1 ? "error" : part >= WARNING_SHARE ? "warning" : "fine";
  const gap = `${amount(Math.abs(limit.limit - limit.used))} ${part > 1 ? "over" : "left"}`;
  const caption = make("div", "caption",
    make("small", "", `${limit.name}: ${percent(part)} of ${amount(limit.limit)}`),
    make("small", level, gap));
  return make("div", "", caption, make("div", "bar gauge", segment(level, part)));
}

function drawHeader() {
  document.title = `${report.project}: cleave report`;
  byId("project").textContent = report.project;
  byId("platform").textContent = `cleave report for ${report.arch} ${report.os}`;
  const totals = [
    ["images", count(report.images.length)],
    ["sources", count(sum(report.images, (image) => image.sources))],
    ["size", bytes(sum(report.images, (image) => image.size))],
    ["crossings", count(sum(report.edges, (edge) => edge.symbols.length))],
    ["nearest limit", percent(most(report.images, fullest))],
    ["findings", count(report.findings.length)],
  ];
  fill(byId("totals"), totals.filter(([name, value]) => name !== "sources" || value !== "0").map(([name, value]) =>
    make("div", "", make("dt", "", name), make("dd", "", value))));
}

function sourceRow(name, thing, largest) {
  return make("div", "source",
    make("div", "caption", make("code", "", name), make("small", "", bytes(thing.size))),
    sizeBar(thing, largest));
}

// Of a linked file, only the GPU code can be traced to its sources.
function drawSources(image) {
  const traced = (image.gpu_sources ?? []).map(({ name, stored }) =>
    ({ source: name, size: stored, gpu: stored }));
  const sources = image.largest_sources.length ? image.largest_sources : traced;
  const largest = most(sources, (source) => source.size);
  byId("sources-title").textContent = `of ${image.name}${sources.length ? "" : ": not recorded"}`;
  drawPages(byId("sources"), sources, (source) => sourceRow(source.source, source, largest));
}

function show(selector, isShown) {
  for (const element of document.querySelectorAll(selector)) element.hidden = !isShown;
}

function gpuRow(image, code, largest) {
  const packed = image.gpu_with_zstd.find((row) => row.arch === code.arch && row.kind === code.kind);
  const bar = make("div", "bar", segment(`gpu ${code.kind}`, code.stored / largest));
  const cells = [code.arch, code.kind, count(code.count), bar, bytes(code.stored), bytes(code.full),
    packed && `≈ ${bytes(packed.stored)}`];
  return make("tr", "", ...cells.map((cell) => make("td", "", cell)));
}

function adviceRow(advice) {
  const saves = (advice.estimate ? "about " : "") + bytes(advice.saves);
  const flags = (advice.add ?? advice.remove).split(/(?<= )(?=-gencode|--)/);
  return make("div", "finding",
    make("div", "caption", make("b", "", advice.action), make("span", "", saves)),
    make("small", "", advice.add ? "add " : "remove "), ...flags.map((flag) => make("code", "", flag)),
    advice.caveat && make("div", "quiet", advice.caveat));
}

function drawGpu(image) {
  show(".of-gpu", image.gpu);
  show("#kernel-section", image.gpu_kernels?.length);
  if (!image.gpu) return;
  const outside = image.gpu_outside_span ? `, ${bytes(image.gpu_outside_span)} outside the span` : "";
  byId("gpu-title").textContent = `of ${image.name}: ${bytes(image.gpu)}${outside}`;
  const heads = ["Architecture", "Kind", "Count", "", "Stored", "Full",
    image.gpu_with_zstd.length ? "With zstd" : ""];
  const largest = most(image.gpu_code, (code) => code.stored);
  fill(byId("gpu-code"), [make("tr", "", ...heads.map((head) => make("th", "", head))),
    ...image.gpu_code.map((code) => gpuRow(image, code, largest))]);
  const list = (shares) => shares.map(({ name, stored }) => `${name} ${bytes(stored)}`).join(", ");
  fill(byId("gpu-facts"), [facts([
    ["kind", list(image.gpu_kinds)],
    ["compression", list(image.gpu_compression)],
    ["section", list(image.gpu_sections)],
    ["other", image.gpu_other > image.gpu / 100 && `${bytes(image.gpu_other)}: padding, or not recognised`],
    ["unread", image.gpu_unread && `the kernels in ${count(image.gpu_unread)} of the entries`],
  ])]);
  drawPages(byId("gpu-advice"), image.gpu_advice, adviceRow);
  if (!image.gpu_advice.length) byId("gpu-advice").append(make("p", "quiet", "No flag would."));
  const heaviest = most(image.gpu_kernels, (kernel) => kernel.full);
  drawPages(byId("kernels"), image.gpu_kernels, ({ name, full }) =>
    sourceRow(name, { size: full, gpu: full }, heaviest));
}

function imageRow(image, largest) {
  const size = bytes(image.size) + (image.read ? "" : ", not read in full");
  const row = make("tr", "",
    make("td", "", make("button", "", image.name), make("div", "quiet", image.kind)),
    make("td", "", make("small", image.read ? "" : "warning", size), sizeBar(image, largest)),
    make("td", "", count(image.exports)),
    make("td", "", ...image.limits.map(gauge)));
  row.onclick = () => {
    choose(row, byId("images"));
    drawSources(image);
    drawGpu(image);
  };
  return row;
}

const ORDERS = {
  Image: (a, b) => a.name.localeCompare(b.name),
  Size: (a, b) => b.size - a.size,
  Exports: (a, b) => b.exports - a.exports,
  Headroom: (a, b) => fullest(b) - fullest(a),
};

function drawImages(order) {
  const heads = Object.keys(ORDERS).map((name) => {
    const head = make("th", "", button("", () => drawImages(name), name));
    if (name === order) head.setAttribute("aria-sort", "other");
    return head;
  });
  fill(byId("image-columns"), [make("tr", "", ...heads)]);
  const images = [...report.images].sort(ORDERS[order]);
  const largest = most(images, (image) => image.size);
  fill(byId("images"), images.map((image) => imageRow(image, largest))).firstChild?.click();
}

function symbolRow({ edge, symbol }) {
  const row = make("details", "",
    make("summary", symbol.exported ? "" : "error", make("code", "", symbol.name)));
  row.ontoggle = () => row.children[1] || row.append(facts([
    ["edge", `${edge.from} → ${edge.to}${symbol.exported ? "" : ", not exported"}`],
    ["defined in", symbol.defined_in],
    ["used by", some(symbol.used_by)],
    ["mangled", symbol.symbol !== symbol.name && symbol.symbol],
  ]));
  return row;
}

function openEdge(edge, cell) {
  choose(cell, byId("matrix"));
  byId("filter").value = "";
  byId("edge-title").textContent = `${edge.from} → ${edge.to}: ${edge.summary}`;
  const symbols = [...edge.symbols].sort((a, b) => a.exported - b.exported);
  drawPages(byId("symbols"), symbols.map((symbol) => ({ edge, symbol })), symbolRow);
}

function search(words) {
  const holds = (text) => text.toLowerCase().includes(words);
  const matches = (symbol) =>
    [symbol.name, symbol.symbol, symbol.defined_in].some(holds) || symbol.used_by.some(holds);
  const found = report.edges.flatMap((edge) =>
    edge.symbols.filter(matches).map((symbol) => ({ edge, symbol })));
  choose(null, byId("matrix"));
  byId("edge-title").textContent = `${count(found.length)} found on all edges`;
  drawPages(byId("symbols"), found, symbolRow);
}

function matrixCell(edge, rows, columns, heaviest) {
  const number = weight(edge), heat = Math.sqrt(number / (heaviest || 1));
  const broken = !edge.linked || edge.symbols.some((symbol) => !symbol.exported);
  const cell = button(broken ? "broken" : heat > 0.7 ? "hot" : "", () => openEdge(edge, cell),
    number < 10000 ? String(number) : `${Math.round(number / 1000)}k`);
  cell.title = `${edge.from} → ${edge.to}: ${edge.summary}`;
  cell.style.cssText =
    `--row: ${rows.get(edge.from)}; --column: ${columns.get(edge.to)}; --heat: ${12 + 88 * heat}%`;
  return cell;
}

// The position of each image that is at this end of some edge. Dependencies come first.
function axis(end) {
  const present = new Set(report.edges.map((edge) => edge[end]));
  const names = report.images.map((image) => image.name).filter((name) => present.has(name));
  return new Map(names.map((name, position) => [name, position]));
}

function drawMatrix() {
  const matrix = byId("matrix"), rows = axis("from"), columns = axis("to");
  show(".of-edges", report.images.length > 1);
  if (!report.edges.length) return matrix.append(make("p", "quiet", "No image uses another."));
  const heaviest = most(report.edges, weight);
  const cells = report.edges.map((edge) => matrixCell(edge, rows, columns, heaviest));
  const grid = fill(make("div", "cells"), cells);
  grid.style.setProperty("--columns", columns.size);
  const labels = (className, names) => fill(make("div", className),
    [...names.keys()].map((title) => Object.assign(make("span", "", title), { title })));
  matrix.classList.toggle("dense", columns.size > DENSE);
  matrix.append(labels("columns", columns), make("div", "", labels("rows", rows), grid));
  const first = cells.find((cell) => cell.matches(".broken"));
  (first ?? cells[report.edges.findIndex((edge) => weight(edge) === heaviest)]).click();
}

function findingRow(finding) {
  const { file, line } = finding.location ?? {};
  return make("div", "finding",
    make("b", finding.severity, `${finding.severity}[${finding.code}]`), finding.message,
    facts([
      ["used by", some(finding.used_by.map((user) => user.source || user.image))],
      ["defined in", finding.defined_in],
      ["declared at", line ? `${file}:${line}` : file],
      ["notes", finding.notes.join("\n")],
      ["help", finding.help],
    ]));
}

// Shows the findings with this code, or all of them.
function codeButton(code) {
  const findings = report.findings.filter((finding) => !code || finding.code === code);
  return button("", (event) => {
    choose(event.target, byId("codes"));
    drawPages(byId("findings"), findings, findingRow);
  }, `${code ?? "all"} ${count(findings.length)}`);
}

function drawFindings() {
  const none = report.bare_files ? "none on size; cleave audit checks the rest" :
    report.skipped.length ? "none, in what could be checked" : "none";
  const suppressed = report.suppressed ? `; ${count(report.suppressed)} suppressed` : "";
  const total = report.findings.length;
  byId("findings-title").textContent = (total ? count(total) : none) + suppressed;
  drawPages(byId("skipped"), report.skipped, (skip) =>
    make("div", "finding", make("b", "warning", "skipped"), `${skip.check}: ${skip.reason}`));
  drawPages(byId("findings"), report.findings, findingRow);
  const codes = [...new Set(report.findings.map((finding) => finding.code))];
  if (codes.length > 1) fill(byId("codes"), [null, ...codes].map(codeButton)).firstChild.click();
}

drawHeader();
drawImages("Size");
drawMatrix();
drawFindings();
byId("filter").oninput = (event) => search(event.target.value.toLowerCase());
