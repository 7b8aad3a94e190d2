// What is wrong with a recorded program, costliest first, for a CPU and a GPU alike.

const FINDINGS_UNFOLDED = 3;

/** @param {Program} program @param {Finding} finding */
function findingCard(program, { kind, title, cost, text, how, sources }) {
  return el(
    "article",
    { class: "finding advice", "data-kind": kind },
    el("h3", {}, withNames(title), " ", el("small", {}, cost)),
    el("p", {}, withNames(text)),
    how && el("p", {}, withNames(how)),
    sources.length > 0 &&
      hint(sources.map((place, i) => [i ? ", " : "At ", placeLink(program, place)])),
  );
}

/** A run that was not searched has no list, and no section. @param {Program} program */
function findingsSection(program) {
  const cards = program.findings?.map((finding) => findingCard(program, finding));
  const rest = cards?.slice(FINDINGS_UNFOLDED) ?? [];
  return (
    cards &&
    section(
      "findings",
      "Findings",
      cards.length === 0 && el("p", {}, "Nothing was found to mend."),
      cards.slice(0, FINDINGS_UNFOLDED),
      program.findings_leave_out?.map((sentence) => el("p", {}, sentence)),
      rest.length > 0 && folded(`The next ${counted(rest.length, "finding")}`, rest),
    )
  );
}
