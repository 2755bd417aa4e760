// Draws each of `charts`, and again when the colour scheme changes.
"use strict";

const css = (name) => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const short = (v) => (typeof v === "number" ? String(Number(v.toPrecision(4))) : v);
const axis = (text, more) => ({ type: "linear", title: { display: true, text }, grid: { color: css("--rule") }, ...more });
// Dashes and marks tell series apart where colours do not.
const dashes = [[], [], [9, 3], [2, 2], [9, 3, 2, 3], [5, 5], [14, 4]];
const marks = ["rect", "circle", "triangle", "rectRot", "star", "crossRot", "cross"];

function lines(c) {
  const lone = c.Series.every((s) => s.Colour === 0); // Grey is for a baseline.
  const datasets = c.Series.map((s) => {
    const colour = css("--series").split(" ")[lone ? 1 : s.Colour];
    return {
      label: s.Name,
      data: s.Points.map(([x, y, third]) => ({ x, y, third })),
      borderColor: colour,
      backgroundColor: colour,
      borderWidth: s.Colour === 0 && !lone ? 1.5 : 2.25,
      borderDash: s.Dashed ? [4, 4] : c.Series[0].Dashed ? [] : dashes[s.Colour],
      pointStyle: marks[s.Colour],
      pointRadius: c.Dots ? 3 : 0,
      showLine: true,
      order: -s.Colour,
    };
  });
  if (c.Diagonal) {
    const top = Math.max(...c.Series.flatMap((s) => s.Points.map((p) => p[0])));
    const data = [0, top].map((v) => ({ x: v, y: v }));
    datasets.push({ data, showLine: true, pointRadius: 0, borderWidth: 1, borderDash: [3, 4], borderColor: css("--soft"), order: 1 });
  }
  const range = c.Unit ? { min: 0, max: 1 } : {};
  const named = (item) => item.text !== undefined && !c.Series[item.datasetIndex].Dashed;
  const label = ({ raw }) => [`${c.X}: ${c.X === "step" ? raw.x : short(raw.x)}`, `${c.Y}: ${short(raw.y)}`, ...(c.Third ? [`${c.Third}: ${short(raw.third)}`] : [])];
  return {
    type: "scatter",
    data: { datasets },
    options: {
      interaction: { mode: "nearest", intersect: false },
      scales: { x: axis(c.X, c.X === "step" ? { ticks: { precision: 0 }, bounds: "data" } : range), y: axis(c.Y, range) },
      plugins: {
        legend: { align: "end", labels: { usePointStyle: true, pointStyle: "line", pointStyleWidth: 34, filter: named, sort: (a, b) => a.datasetIndex - b.datasetIndex } },
        tooltip: { displayColors: false, filter: (item, i) => i === 0 && item.dataset.label, callbacks: { title: (items) => items[0]?.dataset.label, label } },
      },
    },
  };
}

function forest(c, canvas) {
  const points = c.Series[0].Points;
  const colour = css("--series").split(" ")[1];
  canvas.parentElement.style.height = `${60 + 24 * points.length}px`;
  const label = ({ dataIndex }) => {
    const [v, low, high] = points[dataIndex].map(short);
    return `${c.X}: ${v}` + (low === undefined ? "" : ` (${low} to ${high})`);
  };
  const zero = (tick) => c.Zero && tick?.value === 0;
  return {
    type: "bar",
    data: {
      labels: c.Labels,
      datasets: [
        { type: "line", showLine: false, data: points.map((p) => p[0]), pointRadius: 4.5, backgroundColor: colour, borderColor: colour },
        { data: points.map((p) => (p.length > 1 ? p.slice(1) : null)), barThickness: 3, backgroundColor: colour },
      ],
    },
    options: {
      indexAxis: "y",
      interaction: { mode: "index", axis: "y", intersect: false },
      scales: {
        x: axis(c.X, { beginAtZero: c.Zero, grace: "5%", grid: { color: ({ tick }) => css(zero(tick) ? "--text" : "--rule") } }),
        y: { grid: { display: false }, ticks: { autoSkip: false, color: css("--text") } },
      },
      plugins: { legend: { display: false }, tooltip: { displayColors: false, filter: (item) => item.datasetIndex === 0, callbacks: { label } } },
    },
  };
}

function draw() {
  Object.assign(Chart.defaults, { color: css("--soft"), animation: false, maintainAspectRatio: false });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  for (const canvas of document.querySelectorAll("canvas")) {
    const c = charts[canvas.dataset.chart];
    c.Series ??= [];
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, c.Kind === "forest" ? forest(c, canvas) : lines(c));
  }
}

draw();
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
