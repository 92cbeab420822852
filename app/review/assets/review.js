// Keyboard labelling. The pages work without it.
const form = document.querySelector(".label-form");

// Unmarked, made, missed, and round again.
function cycle(point) {
  const [made, missed] = point.querySelectorAll("input");
  [made.checked, missed.checked] = [!made.checked && !missed.checked, made.checked];
}

function onKey(event) {
  if (event.isComposing || form.closest("details:not([open])")) return;
  if (event.target === form.note) {
    if (event.key === "Escape") form.percent.focus();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^\d$/.test(event.key) && event.target !== form.percent) form.percent.select();
  const target = /^[a-z]$/i.test(event.key) && form.querySelector(`[data-key="${event.key.toLowerCase()}"]`);
  if (!target) return;
  event.preventDefault();
  if (target.matches(".point")) cycle(target);
  else if (target === form.note) target.focus();
  else target.click();
}

if (form) {
  document.addEventListener("keydown", onKey);
  for (const preset of form.querySelectorAll("[data-percent]")) {
    preset.addEventListener("click", () => {
      form.percent.value = preset.dataset.percent;
      form.percent.focus();
    });
  }
}
