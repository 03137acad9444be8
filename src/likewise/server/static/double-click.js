// By the second click of a double click, something else may be under the pointer, which nobody has read yet.

function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("a, button, [role=option]")) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

addEventListener("click", ignoreSecondClick, { capture: true });
addEventListener("mousedown", (event) => event.detail > 1 && event.target.matches("[type=range]") && event.preventDefault());
