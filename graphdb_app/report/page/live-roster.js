// The owner's corrections of the roster. The server checks who may make them.

document.getElementById("view").addEventListener("click", async ({ target, currentTarget: view }) => {
  const { correction, options } = target.dataset;
  if (!correction) return;
  const say = (text) => {
    const outcome = document.getElementById("outcome");
    if (outcome) outcome.textContent = text;
    outcome?.focus();
  };
  const ticked = [...view.querySelectorAll(".corrections :checked")].map((box) => box.value);
  const chosen = options ? JSON.parse(options) : { ids: ticked };
  // A mark of presence is undone by the button beside it. These change whose work is whose.
  if ((correction !== "people-mark" || chosen.mark === "bot") && !confirm(`${target.ariaLabel ?? target.textContent}?`)) return;
  const buttons = view.querySelectorAll("[data-correction]");
  buttons.forEach((button) => (button.disabled = true));
  say("Saving…");
  try {
    const { rows } = await live.post(correction, chosen);
    await live.show();
    say(`Saved. ${rows.map((row) => `${row.name}: ${row.status}.`).join(" ")}`);
    live.showFreshness();
  } catch (error) {
    buttons.forEach((button) => (button.disabled = false));
    say(error.message);
  }
});
