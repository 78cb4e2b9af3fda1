document.getElementById("print").addEventListener("click", () => print());

// Until the ticks are sent, the sheets show other languages.
document.getElementById("languages")?.addEventListener("change", () => (document.getElementById("print").disabled = true));
