// Appended to a page under test. Clicks as a reader would, then replaces the page with what it saw.
const faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("load", () => {
  const all = (selector) => Array.from(document.querySelectorAll(selector));
  const seen = {
    title: document.querySelector("h1").textContent,
    pictures: all(".example img").filter((image) => image.naturalWidth > 400).length,
    plots: all("svg").filter((svg) => svg.querySelector("path").getTotalLength() >= 0 && svg.clientWidth > 300).length,
    outside_frame: all("path").map((path) => path.getBBox()).filter((box) =>
        box.x < 57.9 || box.y < 9.9 || box.x + box.width > 366.1 || box.y + box.height > 186.1).length,
    injected: all("u").length,
    external: all("[src], [href]").filter((node) => !(node.src || node.href).startsWith("data:")).length,
    overflows: document.documentElement.scrollWidth > innerWidth,
  };
  const link = document.querySelector("a[download='table.csv']");
  if (link) seen.csv = atob(link.href.split(",")[1]);

  const trials = document.getElementById("trials");
  if (trials) {
    const click = (name) => {
      const heading = Array.from(trials.rows[0].cells).find((cell) => cell.textContent === name);
      heading.querySelector("button").click();
      return [1, trials.rows.length - 1].map((row) => trials.rows[row].cells[heading.cellIndex].textContent);
    };
    seen.sorted = ["Trial", "Trial", "lr", "Val localization", "Val localization", "Status"].map(click).join(" ");
    const shown = () => all("#trials tbody tr").filter((row) => getComputedStyle(row).display !== "none").length;
    seen.shown = shown();
    document.querySelector(".more").click();
    seen.then_shown = shown();
  }
  seen.faults = faults.length;
  // The parser leaves the text of <xmp> as it is, and so does --dump-dom.
  const findings = document.createElement("xmp");
  findings.textContent = Object.entries(seen).map(([name, value]) => `\n${name}=${value}`).join("") + "\n";
  document.documentElement.replaceChildren(findings);
});
