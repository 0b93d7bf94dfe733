// Shows the frame that the sliders point at. Every frame is stored, so nothing is computed here.
"use strict";
{
  const { pieces, views } = JSON.parse(document.getElementById("frames").textContent);
  const markup = (number) =>
    typeof pieces[number] === "string" ? pieces[number] : pieces[number].map(markup).join("");

  // Only the nodes that differ are replaced, so little is painted and a table stays scrolled.
  const update = (old, wanted) => {
    const children = [...wanted.childNodes];
    children.forEach((child, index) => {
      const present = old.childNodes[index];
      if (!present) old.append(child);
      else if (present.isEqualNode(child)) return;
      else if (present.cloneNode().isEqualNode(child.cloneNode())) update(present, child);
      else present.replaceWith(child);
    });
    while (old.childNodes.length > children.length) old.lastChild.remove();
  };
  const template = document.createElement("template");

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
        if (!slot || number === shown[index]) return;
        template.innerHTML = markup(number);
        update(slot, template.content);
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
