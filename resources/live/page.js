// Shows the frame that the sliders point at. Every frame is stored, so nothing is computed here.
"use strict";
{
  const { pieces, views } = JSON.parse(document.getElementById("frames").textContent);
  const markup = (number) =>
    typeof pieces[number] === "string" ? pieces[number] : pieces[number].map(markup).join("");

  for (const { name, texts, frames } of views) {
    const view = document.getElementById(name);
    const sliders = [...view.querySelectorAll(".slider input")];
    const frameAt = (stops) => frames[stops.reduce((at, stop, k) => at * texts[k].length + stop, 0)];
    const first = sliders.map((slider) => Number(slider.defaultValue));
    let shown = frameAt(first);

    const show = (stops) => {
      const frame = frameAt(stops);
      frame.forEach((number, index) => {
        const slot = document.getElementById(`${name}-${index}`);
        if (slot && number !== shown[index]) slot.innerHTML = markup(number);
      });
      shown = frame;
      sliders.forEach((slider, k) => {
        slider.setAttribute("aria-valuetext", texts[k][stops[k]]);
        slider.nextElementSibling.textContent = texts[k][stops[k]];
      });
    };
    const follow = () => show(sliders.map((slider) => slider.valueAsNumber));

    for (const slider of sliders) {
      slider.disabled = false;
      slider.addEventListener("input", () => {
        follow();
        view.dispatchEvent(new CustomEvent("frame", { bubbles: true }));
      });
    }
    addEventListener("beforeprint", () => show(first));
    addEventListener("afterprint", follow);
  }
}
