// The bar that says whether the page shows the blueprint or a solution, and switches between them.

import { link, readAddress } from "./address.js";
import { h } from "./dom.js";
import { exploitability, letter } from "./format.js";

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function label({ kind, key, locks }) {
  if (kind === "blueprint") return "Blueprint";
  return locks && key ? `Solution, ${plural(locks, "lock")}` : "Solution";
}

const figure = (solution) => (solution.approximate ? "unknown" : exploitability(solution.exploitability_percent));

function about(spot) {
  if (spot.chosen[0].kind === "blueprint") {
    const bot = spot.is_searched ? " The bot searches here: trainer query --hole gives its answer." : "";
    return `The trained strategy, which plays hands by bucket and has no EVs.${bot}`;
  }
  const figures = spot.chosen.map((each, place) => [
    spot.chosen.length > 1 && letter(place),
    h("b", {}, figure(each)),
    !each.reached_target && h("span.warn", {}, " (short of its target)"),
    !each.key && each.locks && ` with ${plural(each.locks, "lock")}`,
    " ",
  ]);
  const again = spot.ranges.some(({ solved_again }) => solved_again) && " This street was solved again.";
  const compared = spot.ranges[0]?.before && " Changes are from before the last lock.";
  const quick = spot.chosen.some(({ approximate }) => approximate) && " A quick flop is approximate.";
  const unit = spot.chosen.some(({ approximate }) => !approximate) ? "of the pot." : "·";
  return ["Exploitability ", figures, unit, quick, again, compared];
}

function warnings(game, spot) {
  const awaited = game.runs.filter(({ kind }) => kind === "awaited");
  const lacking = spot.ranges.length ? spot.chosen.filter((_, place) => spot.ranges.every(({ run }) => run !== place)) : [];
  const elsewhere = readAddress().solution && !spot.chosen[0].key;
  return [
    elsewhere && (spot.is_forgotten ? "The address's solution is no longer held." : "The solution does not reach this spot."),
    ...awaited.map(({ name }) => `${name} has no checkpoint yet.`),
    ...lacking.map(({ name }) => `${name} lacks a bet of this line.`),
  ].filter(Boolean);
}

/** `buttons` are [text, handler] pairs. */
export function sourceBar(game, spot, buttons) {
  const current = spot.chosen[0].key ?? "";
  const options = [spot.sources[0], ...spot.made].map((each) => {
    const key = each.key ?? "";
    const title = key && `${each.name}, from ${each.history} on ${each.board}: ${figure(each)}`;
    return h("a", { href: link({ solution: key }), title: title || false, "aria-current": key === current && "true" }, label(each));
  });
  return h(
    "div.source",
    { "data-kind": spot.chosen[0].kind },
    h("nav.choices", { "aria-label": "Strategy on show" }, options),
    h("p.dim", {}, about(spot), warnings(game, spot).map((text) => h("span.warn", {}, ` ${text}`))),
    h("div.buttons", {}, buttons.map(([text, click]) => h("button.button", { on: { click } }, text))),
  );
}
