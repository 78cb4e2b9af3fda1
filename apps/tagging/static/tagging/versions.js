// Plots a model version's scores with the Chart.js that the admin theme loads.

const COLOURS = { this: "#9333ea", previous: "#94a3b8", paper: "#f59e0b" };
const TEXT = "#7c8594"; // Legible on both the light and the dark theme.
const GRID = "#7c859433";
const CHANCE = 0.5;

const { words, series } = JSON.parse(document.getElementById("scores-data").textContent);
const canvas = document.getElementById("scores-chart");
canvas.parentElement.style.height = `${110 + words.length * (12 + 9 * series.length)}px`;

new Chart(canvas, {
  type: "bar",
  data: {
    labels: words,
    datasets: series.map(({ role, label, roc_aucs }) => ({
      label,
      data: roc_aucs,
      base: CHANCE,
      backgroundColor: COLOURS[role],
    })),
  },
  options: {
    indexAxis: "y",
    animation: false,
    maintainAspectRatio: false,
    color: TEXT,
    scales: {
      x: {
        beginAtZero: false,
        suggestedMin: CHANCE,
        max: 1,
        title: { display: true, text: "ROC-AUC", color: TEXT },
        ticks: { color: TEXT },
        grid: { color: GRID },
      },
      y: { ticks: { color: TEXT, autoSkip: false }, grid: { display: false } },
    },
    plugins: { legend: { labels: { boxWidth: 12 } } },
  },
});
