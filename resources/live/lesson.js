// Moves through a lesson. What is said of each frame was written with it, so nothing is judged here
// but the answer to a question.
{
  document.documentElement.className = "live";
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const steps = all(".step");
  const places = all("nav .place");
  const [back, next] = all("nav > button");
  const visit = { at: 0, ticks: [] };
  // A browser may refuse storage. The visit then lasts until the page is loaded again.
  const store = (action) => { try { action(`${location.pathname} ${document.title}`) } catch {} };
  store((key) => Object.assign(visit, JSON.parse(sessionStorage.getItem(key))));
  let playing;

  const showPlace = () => {
    steps.forEach((step, k) => step.classList.toggle("current", k === visit.at));
    places.forEach((place, k) => {
      place.setAttribute("aria-current", k === visit.at && "step");
      place.classList.toggle("ticked", visit.ticks.includes(k));
    });
    back.disabled = visit.at === 0;
    next.disabled = visit.at === steps.length - 1;
    store((key) => sessionStorage.setItem(key, JSON.stringify(visit)));
  };
  const goTo = (k) => {
    clearInterval(playing);
    visit.at = Math.max(0, Math.min(k, steps.length - 1));
    showPlace();
    places[visit.at].scrollIntoView({ block: "nearest", inline: "center" });
    scrollTo(0, 0);
  };
  places.forEach((place, k) => (place.onclick = () => goTo(k)));
  back.onclick = () => goTo(visit.at - 1);
  next.onclick = () => goTo(visit.at + 1);
  addEventListener("keydown", (event) => {
    const by = { PageDown: 1, PageUp: -1 }[event.key];
    if (!by || event.ctrlKey || event.altKey || event.metaKey) return;
    event.preventDefault();
    goTo(visit.at + by);
  });

  // A comma before three digits may group thousands or mark decimals, so it is not read.
  const readNumber = (text) =>
    /^$|[1-9]\d*,\d{3}$/.test(text) ? NaN : Number(text.replace("−", "-").replace(",", "."));

  const setUp = (step, index) => {
    const one = (selector) => step.querySelector(selector);
    const onClick = (selector, action) => all(selector, step).forEach(
      (button, k) => (button.onclick = () => action(k, button)));
    const [views, words, sides] = [".view", ".words", ".switch button"].map((s) => all(s, step));
    const sliders = all(".slider input", views.at(-1));
    const [question, feedback] = [one(".question"), one(".feedback")];
    let side = 0, outcome = "", shown, top;

    const update = (isAtRest) => {
      [views, words].forEach((list) => list.forEach((e, k) => e.classList.toggle("off", k !== side)));
      sides.forEach((button, k) => button.setAttribute("aria-pressed", k === side));
      const isAsking = Boolean(question) && !outcome;
      step.classList.toggle("asking", isAsking);
      all(".slider input, .switch button, .best", step).forEach((e) => (e.disabled = isAsking));
      const verdict = words[side].querySelector(".verdict");
      const isDone = verdict.dataset.state === "done";
      const isAtGoal = side === views.length - 1 && sliders.every((s) => s.value === s.dataset.goal);
      // The explanation is about the goal, so it is shown only where it is true.
      const explained = isDone || isAtGoal || !one(".show") ? outcome : "";
      const said = isAsking ? "" : (isDone || verdict.firstChild ? verdict.outerHTML : "") + explained;
      if (said !== shown) feedback.innerHTML = shown = said;
      if (isAtRest && !isAsking && isDone && !visit.ticks.includes(index)) {
        visit.ticks.push(index);
        showPlace();
      }
    };
    const move = (slider, stop) => {
      slider.value = stop;
      slider.dispatchEvent(new Event("input"));
    };
    const startAgain = () => {
      clearInterval(playing);
      side = 0;
      sliders.forEach((slider) => move(slider, slider.defaultValue));
      update(false);
    };
    const showMe = () => {
      clearInterval(playing);
      side = views.length - 1;
      update(false);
      // On a phone the plots are below the words.
      if (one(".stage").offsetTop > one(".side").offsetTop) one(".stage").scrollIntoView();
      const left = (slider) => slider.dataset.goal - slider.value;
      const stops = Math.max(1, ...sliders.map((slider) => Math.abs(left(slider))));
      playing = setInterval(() => {
        sliders.forEach((slider) => move(slider, slider.valueAsNumber + Math.sign(left(slider))));
        if (sliders.some(left)) return;
        clearInterval(playing);
        update(true);
      }, Math.min(1500 / stops, 300));
    };

    // Words above a slider may grow. The slider must stay under the finger.
    const stageTop = () => one(".stage").getBoundingClientRect().top;
    step.addEventListener("input", (event) => {
      if (event.isTrusted) clearInterval(playing);
      top = stageTop();
    }, true);
    step.addEventListener("frame", () => {
      update(false);
      scrollBy(0, stageTop() - top);
    });
    step.addEventListener("change", () => update(true));
    onClick(".switch button", (k) => {
      clearInterval(playing);
      side = k;
      update(true);
    });
    onClick(".show", showMe);
    onClick(".again", startAgain);
    onClick(".best", () => {
      sliders.forEach((slider) => move(slider, slider.dataset.goal));
      update(true);
    });
    if (one(".best") && sliders.length) sliders[0].parentNode.after(one(".best"));
    else one(".best")?.remove();

    const predict = (given, inWords) => {
      const { answer, tolerance } = question.dataset;
      const isRight = Math.abs(given - answer) <= Number(tolerance) + 1e-9 * Math.abs(given);
      const written = one("template").content.firstChild.cloneNode(true);
      written.classList.toggle("right", isRight);
      const head = isRight ? "Your prediction was right." : "Not as you predicted.";
      if (inWords) written.querySelector("b").textContent = head;
      outcome = written.outerHTML;
      one(".given").textContent = inWords && `You said ${inWords}.`;
      update(true);
      (one(".show") ?? next).focus({ preventScroll: true });
    };
    const predictNumber = () => {
      const text = one(".entry input").value.trim();
      if (Number.isFinite(readNumber(text))) predict(readNumber(text), text);
      else one(".given").textContent = "Type a number, such as 12 or 0.05.";
    };
    onClick(".choice", (k, button) => {
      if (outcome) return;
      button.classList.add("chosen");
      predict(k + 1, String.fromCharCode(65 + k));
    });
    onClick(".skip", () => predict(NaN, ""));
    onClick(".predict", predictNumber);
    one(".entry input")?.addEventListener("keydown", (e) => {
      if (e.key !== "Enter") return;
      e.preventDefault();
      predictNumber();
    });
    update(false);
  };
  all(".step:not(.summary)").forEach(setUp);
  goTo(visit.at);
}
