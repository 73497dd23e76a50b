"use strict";
// Draws the report in #data. Text reaches the page only as text nodes. The address
// holds the view (#tenant=acme&q=image&at=ID), so that a view can be linked to.
// The history entry holds the reader's place in it, so that Back and reload restore it.

const data = JSON.parse(document.getElementById("data").textContent);
const reports = (data.fleets ?? [data]).flatMap((r) => [r, r.preview]).filter(Boolean);
const tenantByName = new Map(reports.toReversed().flatMap((r) => r.tenants ?? []).map((t) => [t.name, t]));
const main = document.querySelector("main");
const boxes = { tenant: document.getElementById("tenant"), q: document.getElementById("search") };

let view; // the address's parameters
let place; // {scroll, focus, shown: {list: number of items}, open: {change: boolean}}
let typingIn; // the box whose keystrokes share the current history entry

// Elements

function el(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.className = classes.filter(Boolean).join(" ");
  node.append(...children.flat(2).filter(Boolean));
  return node;
}
const set = Object.assign;
const plural = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const tag = (text, look = "") => text && el(`span.tag.${look}`, text);
const address = (target) => "#" + new URLSearchParams(Object.entries(target).filter(([, value]) => value));
const link = (target, ...children) => set(el("a", ...children), { href: address(target) });
const jump = (at, ...children) => link({ ...view, at }, ...children);
const tenantLink = (name) => link({ tenant: name }, name);
const tone = (item) => (item.severe ? "severe" : item.rare ? "rare" : "");
const isFirst = (item, i, items) => items.indexOf(item) === i;
const isTarget = (item) => view.at && (item.id === view.at || item.followers?.some(isTarget));
const focus = (node) => node && set(node, { tabIndex: node.tabIndex }).focus({ preventScroll: true }); // this makes any element focusable

// paged draws a long list a part at a time, which keeps any fleet's page quick.
function paged(parent, key, items, size, noun, draw, start = 0) {
  const wanted = Math.max(start + size, place.shown[key] ?? 0, items.findIndex(isTarget) + 1);
  const end = items.length <= wanted + 1 ? items.length : wanted;
  parent.append(...items.slice(start, end).map((item, i) => draw(item, start + i)));
  if (start) place.shown[key] = end;
  if (end < items.length) {
    const more = el("button.more", `Show more: ${plural(items.length - end, noun)} left`);
    more.onclick = () => {
      paged(parent, key, items, size * 4, noun, draw, end);
      focus(more.nextSibling);
      more.remove();
    };
    parent.append(more);
  }
  return parent;
}

// Text. A placeholder stands between two line feeds: a name, or a hash's number.

function filled(text, tenant, variant) {
  if (!tenant) return text;
  const own = { tenant: tenant.name, namespace: tenant.namespace, cluster: tenant.cluster };
  return text.replace(/\n(\w+)\n/g, (gap, name) => own[name] ?? variant?.hashes?.[tenant.name]?.[name] ?? gap);
}
const gapName = (name) => `<${isNaN(name) ? name : "hash"}>`;
const words = (text) => text.split("\n").map((part, i) => (i % 2 ? el("var", gapName(part)) : part));

// stressed marks the words in which a line differs from its counterpart.
function stressed(text, other) {
  if (!other) return words(text);
  const [a, b] = [text, other].map((line) => line.match(/\n\w+\n|\w+|[^]/gu) ?? []);
  let head = 0, tail = 0;
  while (head < a.length && a[head] === b[head]) head++;
  while (head + tail < Math.min(a.length, b.length) && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const part = (from, to) => words(a.slice(from, to).join(""));
  return head + tail ? [...part(0, head), el("mark", part(head, a.length - tail)), ...part(a.length - tail)] : words(text);
}

// Filtering

// narrow returns an item with only the tenants that the filter and the search leave it, or
// nothing. Each search term must be in the item's texts as a tenant gets them, or describe that tenant.
function narrow(item, texts, { names, terms, byName }) {
  texts = texts.filter(Boolean);
  const group = item.who?.match(/ in (.+ \(\w+\))/)?.[1]; // the rest of "who" may name tenants that do not get it
  const common = [...texts, item.rare && "rare", group].filter(Boolean).join(" ").replace(/\n(\w+)\n/g, (_, name) => gapName(name)).toLowerCase();
  const missing = terms.filter((term) => !common.includes(term));
  if (!item.tenants) return !missing.length && item; // it concerns the whole fleet
  const varying = texts.filter((text) => text.includes("\n")).join(" ");
  const matches = (tenant) => {
    const own = [tenant.name, tenant.namespace, tenant.cluster, tenant.wave, filled(varying, tenant, item)].join(" ").toLowerCase();
    return missing.every((term) => (tenantByName.has(term) ? term === tenant.name : own.includes(term)));
  };
  const tenants = item.tenants.filter((name) => (!names || names.has(name)) && (!missing.length || matches(byName.get(name))));
  if (tenants.length === item.tenants.length) return item;
  return tenants.length > 0 && { ...item, tenants, who: plural(tenants.length, "tenant"), narrowed: true, only: soleTenant(tenants, byName) };
}

// narrowChanges lists a folded change on its own if only it is left.
function narrowChanges(changes = [], filter) {
  return changes.flatMap((change) => {
    const texts = [change.object, change.field, change.action, ...(change.tags ?? []), ...(change.parts ?? []).map((part) => part.title)];
    const variants = change.variants.map((v) => narrow(v, [...texts, v.action, v.remark, ...(v.lines ?? []), ...(v.whole ?? [])], filter)).filter(Boolean);
    const narrowed = variants.length < change.variants.length || variants.some((v) => v.narrowed);
    return variants.length ? { ...change, variants, narrowed, hasChoice: change.variants.length > 1 } : narrowChanges(change.followers, filter);
  });
}

// Fleets may have tenants of one name in different namespaces, so a report's own come first.
function currentFilter(report) {
  const byName = new Map([...tenantByName, ...(report.tenants ?? []).map((t) => [t.name, t])]);
  const typed = (view.tenant ?? "").trim().toLowerCase();
  const cohort = reports.flatMap((r) => r.cohorts ?? []).find((c) => c.id === view.cohort);
  const chosen = tenantByName.has(typed) ? [typed] : typed ? [...tenantByName.keys()].filter((name) => name.toLowerCase().includes(typed)) : cohort?.tenants;
  return { names: chosen && new Set(chosen), tenant: soleTenant(chosen, byName), byName, terms: (view.q ?? "").toLowerCase().split(/\s+/).filter(Boolean) };
}
const soleTenant = (names, byName) => (names?.length === 1 ? byName.get(names[0]) : undefined);

// Changes

function drawLine(sign, text, other) {
  const node = el("code.line", stressed(text, other));
  node.dataset.sign = sign === "@" ? "⋯" : sign;
  return node;
}

function drawLines(key, lines) {
  const counterpart = new Map();
  for (const run of lines.map((line) => line[0]).join("").matchAll(/(-+)(\++)/g)) {
    const n = run[1].length;
    if (n !== run[2].length) continue;
    for (let i = run.index; i < run.index + n; i++) counterpart.set(i, lines[i + n]).set(i + n, lines[i]);
  }
  return paged(el("div"), key, lines, 60, "line", (line, i) => drawLine(line[0], line.slice(1), counterpart.get(i)?.slice(1)));
}

// drawWho names an audience, and lists all of it on a click.
function drawWho({ who, tenants = [] }) {
  if (tenants.length < 2) return el("span.who", tenants.length ? tenantLink(tenants[0]) : who);
  const button = set(el("button", who), { title: "List the tenants", ariaExpanded: false });
  const node = el("span.who", button);
  button.onclick = (event) => {
    event.preventDefault();
    if (node.lastChild === button) node.append(el("span.names", tenants.map(tenantLink)));
    else node.lastChild.remove();
    button.ariaExpanded = node.lastChild !== button;
  };
  return node;
}

function drawVariant(change, variant, tenant) {
  const caption = !tenant && change.hasChoice && el("div.caption", el("span.faint", variant.label), drawWho(variant), variant.rare && tag("rare", "rare"));
  const fill = (text) => filled(text, tenant ?? variant.only, variant);
  if (variant.remark) return el("div.variant", caption, el("div.remark.faint", variant.remark));
  if (caption && variant.inline) {
    const [from, to] = variant.inline.map(fill);
    return el("div.variant.row", from ? drawLine("-", from, to) : el("span.faint", "none"), to ? drawLine("+", to, from) : el("span.faint", "none"), caption);
  }
  const beside = caption && !change.narrowed && variant.beside;
  if (beside) caption.append(el("span.faint", "as A, but"));
  const lines = beside || (view.q && variant.whole) || variant.lines || [];
  return el("div.variant", caption, drawLines(change.id + variant.label, lines.map(fill)));
}

// folding makes a details element that is filled when it first opens.
function folding(node, id, open, fill) {
  open = id === view.at || (place.open[id] ?? open);
  const toggled = () => {
    if (node.open !== open) open = place.open[id] = node.open;
    if (node.open && node.children.length === 1) fill();
  };
  set(node, { id, open, ontoggle: toggled });
  toggled();
  return node;
}

function drawChange(change, filter) {
  const { id, variants } = change;
  const tenants = [...new Set(variants.flatMap((v) => v.tenants ?? []))].sort();
  const tenant = filter.tenant ?? (change.narrowed && soleTenant(tenants, filter.byName));
  const text = (value) => words(filled(value, tenant, variants[0]));
  const who = variants.length === 1 ? variants[0].who : change.narrowed ? plural(tenants.length, "tenant") : change.who;
  const rare = change.rare || variants.every((v) => v.rare);
  const own = { names: new Set(tenants), tenant: tenant || undefined, terms: [] };
  const followers = narrowChanges(change.followers, own);
  const node = el(`details.card.change.${tone({ severe: change.severe, rare })}`, el("summary",
    el("b", text(change.object)), change.field && el("code", text(change.field)),
    change.action !== "changed" && tag(change.action, change.action), change.tags?.map((name) => tag(name, change.severe ? "severe" : "")),
    followers.filter((c) => c.severe).flatMap((c) => c.tags ?? []).filter(isFirst).map((name) => tag(name, "severe")),
    rare && tag("rare", "rare"), set(jump(id, "#"), { className: "anchor", ariaLabel: "Link to this change" }), drawWho({ who, tenants })));
  const extra = (name, title, items, noun, draw) => {
    const list = el("details.extra", el("summary", title));
    if (items.length) node.append(folding(list, `${id}-${name}`, items.some(isTarget), () => paged(list, list.id, items, 40, noun, draw)));
  };
  return folding(node, id, !change.folded || filter.terms.length > 0, () => {
    // Rare values follow the commonest, so that they are on the first page of a long list.
    const listed = [variants[0], ...variants.slice(1).sort((a, b) => Boolean(b.rare) - Boolean(a.rare))];
    paged(node, id, variants.length > 10 ? listed : variants, 8, "value", (v) => drawVariant(change, v, tenant));
    const parts = (change.parts ?? []).filter((part) => narrow(part, [], own));
    extra("parts", `In ${plural(parts.length, "place")}`, parts, "place", (part) => el("code.part", words(filled(part.title, tenant))));
    const relation = change.summed ? "in detail" : `that only follow${followers.length === 1 ? "s" : ""} from this`;
    extra("followers", `${plural(followers.length, "change")} ${relation}`, followers, "change", (c) => drawChange(c, own));
  });
}

// The summary above the changes

function drawTiles(report, tenant, findings) {
  // A "#" in a label is the plural's "s".
  const tile = (value, label, look = "") => el(`div.tile.${value ? look : ""}`, el("b", value.toLocaleString("en")), label.replace("#", value === 1 ? "" : "s"));
  const findingTiles = Object.entries(findings).map(([severity, { length }]) => {
    const node = tile(length, `${severity}#`, severity);
    return length ? set(jump(`${report.id}${severity}s`, ...node.childNodes), { className: node.className }) : node;
  });
  if (tenant) {
    const { action = "not compared", restarts = 0 } = report.tenants?.find((t) => t.name === tenant.name) ?? {};
    return el("div.tiles", tile(tenant.name, `tenant, ${action}`, action === "removed" ? "severe" : ""),
      ["cluster", "namespace", "wave"].map((key) => tenant[key] && tile(tenant[key], key)), tile(restarts, "workload# restarting"), findingTiles);
  }
  const tenants = report.tenants ?? [];
  const count = (action) => tenants.filter((t) => t.action === action).length;
  return el("div.tiles", tile(count("changed"), "tenant# changed"), tile(count("added"), "added"), tile(count("removed"), "removed", "severe"),
    tile(tenants.reduce((sum, t) => sum + (t.restarts ?? 0), 0), "workload# restarting"), findingTiles);
}

function drawFinding(finding) {
  const [message, ...details] = finding.lines;
  return el("div.alert", el("span", tag(finding.code, finding.severity)), el("div", el("p", message), el("p.faint", details.join("\n"))),
    el("div", el("code", finding.place), finding.tenants && el("p", drawWho(finding))));
}

function drawRisk(risk, tenant) {
  const text = (value) => words(filled(value, tenant ?? risk.only));
  const detail = ((tenant || risk.narrowed) && risk.uncounted) || risk.detail;
  return el("div.alert", el("span", tag(risk.hazard, risk.hazard === "rare" ? "rare" : risk.severe ? "severe" : "")),
    el("span", el("b", text(risk.object)), risk.object && detail && ": ", text(detail)), drawWho(risk));
}

// drawRisks shows a few risks of each kind, so that no kind hides another.
function drawRisks(report, risks, tenant) {
  return el("div.card", risks.map((risk) => risk.hazard).filter(isFirst).map((hazard) =>
    paged(el("div.kind"), report.id + hazard, risks.filter((risk) => risk.hazard === hazard), 3, `${hazard} risk`, (risk) => drawRisk(risk, tenant))));
}

// The overview has a row for each change and a column for each cohort: tenants that get the same changes.
function drawOverview(report, changes) {
  const key = `${report.id}overview`, all = place.shown[key];
  const rows = changes.slice(0, all ? 400 : 20);
  const wanted = report.cohorts.filter((cohort) => changes.some(({ id }) => id in cohort.variants));
  // Where not all fit, the largest and the smallest say most.
  const room = all ? 150 : 16;
  const columns = wanted.length > room ? [...wanted.slice(0, room / 2), ...wanted.slice(-room / 2)] : wanted;
  const heading = ({ id, tenants, who }) => el("th", set(link(tenants.length === 1 ? { tenant: tenants[0] } : { cohort: id },
    el("span", who.replace(/^all \d+ |^\d+ tenants: /, "")), el("b", String(tenants.length))), { title: who }));
  const cell = (change, variant) => el("td", variant !== undefined &&
    el(`span.cell.${tone({ severe: change.severe, rare: change.rare || change.variants[variant]?.rare })}`, variant < 0 ? "≠" : change.hasChoice ? change.variants[variant].label : "●"));
  const row = (change) => el("tr",
    el("th", jump(change.id, el("b", words(change.object)), " ", el("code", words(change.field.replace(/^spec\.template\.(spec|metadata)\./, "…") || change.action)))),
    columns.map((cohort) => cell(change, cohort.variants[change.id])));
  const legend = el("th", "A letter is one of a change's values, and ≠ many. The number counts a column's tenants.");
  const node = el("div.card", el("div.overview", el("table", el("thead", el("tr", legend, columns.map(heading))), el("tbody", rows.map(row)))));
  if (rows.length < changes.length || columns.length < wanted.length) {
    const part = `${rows.length} of ${plural(changes.length, "change")} and ${columns.length} of ${plural(wanted.length, "column")}`;
    const showAll = () => {
      place.shown[key] = 1;
      const whole = drawOverview(report, changes);
      node.replaceWith(whole);
      focus(whole);
    };
    node.append(all ? el("span.more.faint", `Only ${part} fit; search to find the others`) : set(el("button.more", `Show more than ${part}`), { onclick: showAll }));
  }
  return node;
}

function drawReport(report, filter) {
  const { names, tenant, terms } = filter;
  const select = (items = [], texts) => items.map((item) => narrow(item, texts(item), filter)).filter(Boolean);
  const found = select(report.findings, (f) => [f.severity, f.code, f.place, ...f.lines]);
  const findings = Object.fromEntries(["error", "warning"].map((severity) => [severity, found.filter((f) => f.severity === severity)]));
  const risks = select(report.risks, (risk) => [risk.hazard, risk.object, risk.detail]);
  const changes = narrowChanges(report.changes, filter);
  const filtered = names || terms.length > 0;
  const section = (name, title, hint, body) => [set(el("h2", title, hint && el("small", hint)), { id: report.id + name }), body];
  const listFindings = (severity, title, size) => findings[severity].length > 0 &&
    section(`${severity}s`, title, "", paged(el("div.card"), report.id + severity, findings[severity], size, severity, drawFinding));
  return [
    el("p.faint", report.summary, " ", filtered && report === reports[0] && link({}, "Show everything")),
    report.notes?.map((note) => el("p.note", note)),
    names && !tenant ? el("div", el("h2", names.size ? plural(names.size, "tenant") : "No tenant has such a name"), el("div.names", [...names].map(tenantLink))) :
      !terms.length && drawTiles(report, tenant, findings),
    listFindings("error", "Errors", 8),
    risks.length > 0 && section("risks", "Look at first", "", drawRisks(report, risks, tenant)),
    listFindings("warning", "Warnings", terms.length ? 8 : 2),
    !filtered && report.cohorts?.length > 1 && section("overview", "Overview", "tenants that get the same changes share a column", drawOverview(report, changes)),
    section("changes", "Changes", filtered && `${changes.length} of ${report.changes?.length ?? 0}`,
      changes.length ? paged(el("div"), report.id + "changes", changes, 40, "change", (change) => drawChange(change, filter)) : el("p.faint", "None.")),
  ];
}

// The address and the history

// show draws what the address says. It goes back to the reader's place, or else to the address's target.
function show() {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  place = history.state ?? { shown: {}, open: {} };
  for (const [key, box] of Object.entries(boxes)) if (box !== typingIn) box.value = view[key] ?? "";
  const anchor = (report) => report.id.slice(0, -1);
  main.replaceChildren(...reports.map((report) => {
    const body = drawReport(report, currentFilter(report));
    return report === data ? el("div", body) :
      el(anchor(report).endsWith("preview") ? "section.preview" : "section.fleet", set(el("h2.title", report.headline), { id: anchor(report) }), body);
  }));
  const first = reports.find((r) => r.changes) ?? reports.at(-1);
  document.getElementById("skip").href = address({ ...view, at: first === data ? "changes" : anchor(first) });
  const target = document.getElementById(view.at);
  target?.classList.add("target");
  if (target && place.scroll === undefined) target.scrollIntoView();
  else scrollTo(0, place.scroll ?? 0);
  if (!typingIn) focus(main.querySelectorAll("a")[place.focus] ?? target?.querySelector("summary") ?? target ?? (location.hash && main));
}

function remember() {
  history.replaceState(set(place, { scroll: scrollY, focus: [...main.querySelectorAll("a")].indexOf(document.activeElement) }), "");
}

// go opens a view. What is typed into one box, without leaving it, is one step of the history.
function go(hash, box) {
  remember();
  const withoutTarget = (text) => text.replace(/&?\bat=[^&]*|#/g, "");
  const kept = !box && withoutTarget(hash) === withoutTarget(location.hash) ? { shown: place.shown, open: place.open } : null;
  history[box && box === typingIn ? "replaceState" : "pushState"](kept, "", hash);
  typingIn = box;
  show();
}

document.getElementById("tenant-names").append(...[...tenantByName.keys()].sort().map((name) => set(el("option"), { value: name })));
for (const box of Object.values(boxes)) {
  box.oninput = () => go(address({ tenant: boxes.tenant.value, cohort: !boxes.tenant.value && view.cohort, q: boxes.q.value }), box);
  box.onblur = () => (typingIn = undefined);
}
addEventListener("click", (event) => {
  const anchor = event.target.closest("a");
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(anchor.getAttribute("href"));
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target.tagName !== "INPUT") event.preventDefault(), boxes.q.focus();
});
// Browsers limit how often a page may write its history entry.
let timer;
for (const type of ["scroll", "click", "toggle"]) addEventListener(type, () => (clearTimeout(timer), (timer = setTimeout(remember, 150))), true);
addEventListener("beforeunload", remember);
addEventListener("popstate", () => ((typingIn = undefined), show()));
history.scrollRestoration = "manual";
show();
