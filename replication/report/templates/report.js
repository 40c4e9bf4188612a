"use strict";

const SECONDS_A_QUARTER = 0.7;

function setUpRules(table) {
  const body = table.tBodies[0];
  const rows = [...body.rows];
  // Nobody has a sharp, a flat or a dash on their keyboard.
  const plain = (text) => text.toLowerCase().replaceAll("♯", "#").replaceAll("♭", "b").replaceAll("–", "-");
  const texts = new Map(rows.map((row) => [row, plain([...row.cells].map((cell) => cell.textContent).join(" "))]));
  const search = document.getElementById("rule-search");

  function filter() {
    const words = plain(search.value).split(/\s+/).filter(Boolean);
    // A match starts a word, or B-D-F would find Bb-D-F.
    const patterns = words.map((word) => new RegExp(`(?<![a-z])${word.replace(/[^a-z0-9]/g, "\\$&")}`));
    for (const row of rows) row.hidden = !patterns.every((pattern) => pattern.test(texts.get(row)));
    document.getElementById("rule-count").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rules`;
    document.getElementById("all-rules").classList.toggle("searched", words.length > 0);
  }
  search.addEventListener("input", filter);
  filter();

  const headings = [...table.tHead.rows[0].cells];
  const compare = new Intl.Collator("en", { numeric: true }).compare;
  headings.forEach((heading, column) => {
    heading.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      rows.sort((a, b) => sign * compare(a.cells[column].textContent, b.cells[column].textContent));
      body.append(...rows);
    });
  });
}

let playing = null;

function stop() {
  if (!playing) return;
  clearTimeout(playing.timer);
  playing.audio.close();
  playing.button.textContent = "Play";
  playing.button.ariaPressed = "false";
  playing = null;
}

function play(button) {
  const audio = new AudioContext();
  let last = 0;
  for (const [onset, length, key] of JSON.parse(button.dataset.notes)) {
    const start = audio.currentTime + 0.1 + onset * SECONDS_A_QUARTER;
    const end = start + length * SECONDS_A_QUARTER;
    const tone = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** ((key - 69) / 12) });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setTargetAtTime(0.15, start, 0.01);
    volume.gain.setTargetAtTime(0, Math.max(start, end - 0.06), 0.015);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(end + 0.1);
    last = Math.max(last, end);
  }
  button.textContent = "Stop";
  button.ariaPressed = "true";
  playing = { audio, button, timer: setTimeout(stop, 1000 * (last + 0.3)) };
}

for (const button of document.querySelectorAll(".play")) {
  button.addEventListener("click", () => {
    const wasPlaying = playing?.button === button;
    stop();
    if (!wasPlaying) play(button);
  });
}
const rulesTable = document.getElementById("rules");
if (rulesTable) setUpRules(rulesTable);
