// Draws each of `charts`, and again when the colour scheme changes or the page is printed.

const css = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const short = (v) => (typeof v === "number" ? String(Number(v.toPrecision(4))) : v);
// Dashes and marks tell series apart where colours do not.
const dashes = [[], [], [9, 3], [2, 2], [9, 3, 2, 3], [5, 5], [14, 4]];
const marks = ["rect", "circle", "triangle", "rectRot", "star", "crossRot", "cross"];

const valuesOf = (c, axis) => c.Series.flatMap((s) => s.Points.map((point) => point[axis])).filter(Number.isFinite);

// Returns 1, 2 and 5 times each power of ten that spans some values above 0, or just the powers if those are enough.
function roundTicks(values) {
  const least = Math.min(...values.filter((v) => v > 0));
  const most = Math.max(...values);
  const digits = most / least > 100 ? [1] : [1, 2, 5];
  const all = [];
  for (let power = Math.floor(Math.log10(least)) - 1; power <= Math.ceil(Math.log10(most)); power++) {
    all.push(...digits.map((digit) => Number(`${digit}e${power}`)));
  }
  return all.slice(all.findLastIndex((v) => v < least), all.findIndex((v) => v >= most) + 1);
}

function scale(c, axis) {
  const common = { title: { display: true, text: axis ? c.Y : c.X }, grid: { color: css("--rule") } };
  if (axis ? c.LogY : c.LogX) {
    const ticks = roundTicks(c.Diagonal ? [...valuesOf(c, 0), ...valuesOf(c, 1)] : valuesOf(c, axis));
    const afterBuildTicks = (own) => (own.ticks = ticks.map((value) => ({ value })));
    return { ...common, type: "logarithmic", min: ticks[0], max: ticks.at(-1), afterBuildTicks, ticks: { callback: short, major: { enabled: false }, autoSkipPadding: 10 } };
  }
  if (c.X === "step" && axis === 0) {
    return { ...common, type: "linear", ticks: { precision: 0 }, min: Math.min(...valuesOf(c, 0)), max: Math.max(...valuesOf(c, 0)) };
  }
  return { ...common, type: "linear", ...(c.Unit ? { min: 0, max: 1 } : {}) };
}

function dataset(c, s, scales) {
  const lone = c.Series.every((other) => other.Colour === 0); // Grey is for a baseline.
  const colour = css("--series").split(" ")[lone ? 1 : s.Colour];
  const placed = (v, axis) => (axis.type === "logarithmic" ? Math.max(v, axis.min) : (v ?? null));
  const isGap = (i) => s.Points[i]?.[1] === undefined;
  return {
    label: s.Name,
    data: s.Points.map((point) => ({ x: placed(point[0], scales.x), y: placed(point[1], scales.y), point })),
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: s.Colour === 0 && !lone ? 1.5 : 2.25,
    borderDash: s.Dashed ? [4, 4] : c.Series[0].Dashed ? [] : dashes[s.Colour],
    pointStyle: marks[s.Colour],
    pointRadius: s.Points.map((_, i) => (c.Dots || (isGap(i - 1) && isGap(i + 1)) ? 3 : 0)),
    showLine: true,
    order: -s.Colour,
  };
}

function diagonal(c, scales) {
  const xs = valuesOf(c, 0);
  const ends = c.LogX ? [scales.x.min, scales.x.max] : [Math.min(...xs), Math.max(...xs)];
  const data = ends.map((v) => ({ x: v, y: v }));
  return { data, showLine: true, pointRadius: 0, borderWidth: 1, borderDash: [3, 4], borderColor: css("--soft"), order: 1 };
}

// Shades each step that has no value, since one gap among thousands is narrower than a pixel.
function gapShades(c) {
  const gaps = c.Series.flatMap((s) => s.Points.filter((point) => point.length === 1));
  const beforeDatasetsDraw = ({ ctx, chartArea, scales }) => {
    const width = Math.max(scales.x.getPixelForValue(1) - scales.x.getPixelForValue(0), 3);
    ctx.save();
    ctx.beginPath();
    for (const [step] of gaps) {
      ctx.rect(scales.x.getPixelForValue(step) - width / 2, chartArea.top, width, chartArea.height);
    }
    ctx.clip();
    ctx.globalAlpha = 0.3;
    ctx.fillStyle = css("--bad");
    ctx.fillRect(chartArea.left, chartArea.top, chartArea.width, chartArea.height);
    ctx.restore();
  };
  return { id: "gaps", beforeDatasetsDraw };
}

function configOf(c) {
  const scales = { x: scale(c, 0), y: scale(c, 1) };
  const datasets = c.Series.map((s) => dataset(c, s, scales));
  if (c.Diagonal) {
    datasets.push(diagonal(c, scales));
  }
  const named = (item) => item.text !== undefined && !c.Series[item.datasetIndex].Dashed;
  const label = ({ raw }) => raw.point.map((v, i) => `${[c.X, c.Y, c.Third][i]}: ${i === 0 && c.X === "step" ? v : short(v)}`);
  const legend = { usePointStyle: true, pointStyle: "line", pointStyleWidth: 34, filter: named, sort: (a, b) => a.datasetIndex - b.datasetIndex };
  return {
    type: "scatter",
    data: { datasets },
    plugins: [gapShades(c)],
    options: {
      interaction: { mode: "nearest", intersect: false },
      scales,
      plugins: {
        legend: { align: "end", labels: legend },
        tooltip: { displayColors: false, filter: (item, i) => i === 0 && item.dataset.label, callbacks: { title: (items) => items[0]?.dataset.label, label } },
      },
    },
  };
}

// On paper a chart has one size, which the style sheet then scales, since a browser lays out its pages after the last script has run.
function draw(printing) {
  document.documentElement.classList.toggle("printing", printing);
  Object.assign(Chart.defaults, { color: css("--soft"), animation: false, maintainAspectRatio: false, responsive: !printing });
  Chart.defaults.devicePixelRatio = printing ? 3 : devicePixelRatio;
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  for (const canvas of document.querySelectorAll("canvas")) {
    const c = charts[canvas.dataset.chart];
    c.Series ??= [];
    Chart.getChart(canvas)?.destroy();
    Object.assign(canvas, { width: 400, height: 300 });
    new Chart(canvas, configOf(c));
  }
}

draw(false);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(document.documentElement.classList.contains("printing")));
addEventListener("beforeprint", () => draw(true));
addEventListener("afterprint", () => draw(false));
