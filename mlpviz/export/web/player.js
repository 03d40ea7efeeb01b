(() => {
  const ICONS = {
    play: "M4 2v12l10-6z",
    pause: "M3 2h4v12H3zm6 0h4v12H9z",
    back: "M3 3h2v10H3zm10 0v10L6 8z",
    forward: "M11 3h2v10h-2zM3 3v10l7-5z",
  };
  const icon = (name) => `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
  const CONTROLS = `
    <button type="button"></button>
    <button type="button" aria-label="Previous snapshot">${icon("back")}</button>
    <button type="button" aria-label="Next snapshot">${icon("forward")}</button>
    <input type="range" min="0" step="1" aria-label="Snapshot">
    <select aria-label="Speed">${[0.25, 0.5, 1, 2, 4].map(
      (speed) => `<option value="${speed}"${speed === 1 ? " selected" : ""}>${speed}&times;</option>`,
    ).join("")}</select>`;
  const DECODED_AT_ONCE = 8;
  const LEAST_HOLD = 1; // Seconds on the result before the film starts again.

  function decode(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return createImageBitmap(new Blob([bytes], { type: "image/webp" }));
  }

  // Returns a function that shows a frame. Frames are patches, each over the one before, so they
  // are put together out of sight. Requests that arrive meanwhile give way to the newest.
  function painter(canvas, patches, wholeEvery, onShown) {
    const backstage = canvas.cloneNode().getContext("2d");
    const { width, height } = canvas;
    let wanted, shown = -1, busy = false;

    // Browsers shrink a canvas coarsely past one half, so a small player gets a small canvas.
    function present() {
      const scale = (canvas.clientWidth * devicePixelRatio) / width;
      const kept = scale > 0 && scale < 0.5 ? scale : 1;
      canvas.width = Math.round(width * kept);
      canvas.height = Math.round(height * kept);
      const stage = canvas.getContext("2d");
      stage.imageSmoothingQuality = "high";
      stage.drawImage(backstage.canvas, 0, 0, canvas.width, canvas.height);
    }
    canvas.style.aspectRatio = `${width} / ${height}`;
    new ResizeObserver(() => busy || present()).observe(canvas);

    async function assemble(target) {
      const whole = target === patches.length - 1 ? target : target - (target % wholeEvery);
      const first = whole <= shown && shown < target ? shown + 1 : whole;
      for (let next = first; next <= target; next += DECODED_AT_ONCE) {
        const batch = patches.slice(next, Math.min(next + DECODED_AT_ONCE, target + 1));
        const pictures = await Promise.all(batch.map(([, , data]) => decode(data)));
        pictures.forEach((picture, i) => {
          backstage.drawImage(picture, batch[i][0], batch[i][1]);
          picture.close();
        });
      }
      shown = target;
    }

    return async (index) => {
      wanted = index;
      if (busy) return;
      busy = true;
      while (shown !== wanted) {
        await assemble(wanted);
        onShown(shown);
        present();
      }
      busy = false;
    };
  }

  function start(root) {
    const film = JSON.parse(root.querySelector("script[type='application/json']").textContent);
    const last = film.captions.length - 1;
    if (last === 0) return; // One frame needs no controls.
    const rate = film.captions.length / film.seconds;
    const poster = root.querySelector("img");
    const caption = root.querySelector(".mlpviz-caption");
    // A copy of a running player brings along a blank canvas and dead controls.
    root.querySelectorAll("canvas, .mlpviz-controls").forEach((part) => part.remove());

    const canvas = document.createElement("canvas");
    canvas.width = poster.getAttribute("width");
    canvas.height = poster.getAttribute("height");
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", poster.alt);
    const controls = document.createElement("div");
    controls.className = "mlpviz-controls";
    controls.innerHTML = CONTROLS;
    const [playButton, backButton, forwardButton, scrubber, speed] = controls.children;
    scrubber.max = last;
    poster.after(controls);
    root.tabIndex = 0;
    root.setAttribute("role", "group");
    root.setAttribute("aria-label", "Film player");
    root.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab takes the keys for itself.

    const patches = [...film.patches, [0, 0, poster.src.split(",")[1]]];
    const paint = painter(canvas, patches, film.wholeEvery, (index) => {
      if (!canvas.parentNode) poster.after(canvas);
      poster.style.display = "none";
      caption.textContent = film.captions[index];
      scrubber.setAttribute("aria-valuetext", film.captions[index]);
      root.dataset.frame = index;
    });

    let position = 0; // In frames. It runs past the last during the hold.
    let playing = false, visible = false, request = 0;
    const current = () => Math.min(Math.floor(position), last);

    function moveTo(place) {
      position = place;
      scrubber.value = current();
      paint(current());
    }

    function runClock(before) {
      cancelAnimationFrame(request);
      if (!playing || !visible) return;
      request = requestAnimationFrame((now) => {
        // A tab that was hidden comes back where it was.
        const seconds = Math.min((now - (before ?? now)) / 1000, 0.25);
        const next = position + seconds * rate * speed.value;
        const over = current() === last && next >= last + 1 + Math.max(film.hold, LEAST_HOLD) * rate;
        moveTo(over ? 0 : next);
        runClock(now);
      });
    }

    function setPlaying(on) {
      playing = on;
      playButton.innerHTML = icon(on ? "pause" : "play");
      playButton.setAttribute("aria-label", on ? "Pause" : "Play");
      caption.setAttribute("aria-live", on ? "off" : "polite");
      runClock();
    }

    function stopAt(index) {
      setPlaying(false);
      moveTo(Math.max(0, Math.min(index, last)));
    }

    function toggle() {
      if (!playing && current() === last) moveTo(0);
      setPlaying(!playing);
    }

    const back = () => stopAt(current() - 1);
    const forward = () => stopAt(current() + 1);
    const keys = {
      ArrowLeft: back,
      ArrowRight: forward,
      Home: () => stopAt(0),
      End: () => stopAt(last),
      " ": toggle,
    };
    playButton.onclick = canvas.onclick = toggle;
    backButton.onclick = back;
    forwardButton.onclick = forward;
    scrubber.onpointerdown = () => setPlaying(false);
    scrubber.oninput = () => stopAt(scrubber.valueAsNumber);
    // On a page of its own the player needs no focus to hear the keys.
    const listener = root.parentElement?.classList.contains("mlpviz-page") ? document : root;
    listener.addEventListener("keydown", (event) => {
      const taken = event.key === " " && event.target.matches("button, select");
      if (!keys[event.key] || taken || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      event.stopPropagation();
      keys[event.key]();
    });
    // Players that are scrolled away, or removed by a notebook, cost nothing.
    new IntersectionObserver((changes) => {
      visible = changes.at(-1).isIntersecting;
      runClock();
    }).observe(root);

    const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    moveTo(calm ? last : 0);
    setPlaying(!calm);
  }

  // There are no ids, so a fragment can be inserted twice. Some front ends run a script away from
  // its markup, and others keep both in a shadow root, so look in both places.
  const players = document.querySelectorAll(".mlpviz-player");
  for (const root of [document.currentScript?.closest(".mlpviz-player"), ...players]) {
    if (root && !root.mlpvizStarted && root.querySelector(".mlpviz-notice")) {
      root.mlpvizStarted = true;
      start(root);
    }
  }
})();
