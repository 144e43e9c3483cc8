// Navigation by keys, clicks and swipes. The URL fragment holds the slide number.
const slides = [...document.querySelectorAll(".slide")];
const notes = document.getElementById("notes");
let slideIndex = 0;
let speakerWindow;

slides.forEach((slide, index) => {
  const help = "→ next · N notes · S speaker’s window · F full screen";
  slide.querySelector("footer").textContent = index ? `${index + 1} / ${slides.length}` : help;
});

const getSteps = (selector) => [...slides[slideIndex].querySelectorAll(selector)].map((item) => Number(item.dataset.step));

function revealUpTo(step) {
  for (const item of getItems(slides[slideIndex])) item.classList.toggle("pending", item.dataset.step > step);
}

function openSlide(index, step = 0) {
  slides[slideIndex].classList.remove("current");
  slideIndex = Math.min(Math.max(index, 0), slides.length - 1);
  slides[slideIndex].classList.add("current");
  revealUpTo(step);
  history.replaceState(null, "", `#${slideIndex + 1}`);
  showNotes();
}

function showNotes() {
  const getTitle = (slide) => slide?.querySelector("h2").innerHTML ?? "the end";
  const [slide, nextSlide] = slides.slice(slideIndex);
  const text = slide.querySelector("aside").innerHTML;
  notes.innerHTML = `<h3>${slideIndex + 1}. ${getTitle(slide)}</h3>${text}<p><i>Next: ${getTitle(nextSlide)}</i></p>`;
  if (speakerWindow && !speakerWindow.closed) speakerWindow.document.body.innerHTML = notes.innerHTML;
}

function goForward() {
  const pendingSteps = getSteps(".item.pending");
  if (pendingSteps.length) revealUpTo(Math.min(...pendingSteps));
  else if (slideIndex < slides.length - 1) openSlide(slideIndex + 1);
}

function goBack() {
  const step = Math.max(...getSteps(".item:not(.pending)"));
  if (step > 0) revealUpTo(step - 1);
  else if (slideIndex > 0) openSlide(slideIndex - 1, Infinity);
}

function openSpeakerWindow() {
  speakerWindow = window.open("", "speaker", "width=640,height=640");
  if (!speakerWindow) return;
  speakerWindow.document.body.style = "font: 22px/1.45 sans-serif; margin: 1.5em";
  speakerWindow.onkeydown = handleKey;
  showNotes();
}

const KEY_ACTIONS = {
  ArrowRight: goForward, ArrowDown: goForward, PageDown: goForward, " ": goForward, Enter: goForward,
  ArrowLeft: goBack, ArrowUp: goBack, PageUp: goBack, Backspace: goBack,
  Home: () => openSlide(0),
  End: () => openSlide(slides.length - 1, Infinity),
  n: () => (notes.hidden = !notes.hidden),
  s: openSpeakerWindow,
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
  b: () => document.body.classList.toggle("blank"),
};

// A control keeps the keys that it uses. A presenter's clicker sends Page Up and Page Down.
function isKeyForControl({ target, key }) {
  if (target.matches("input[type=text]")) return !key.startsWith("Page");
  return target.closest(".controls, a") && /^(Arrow|Home|End|Enter)/.test(key);
}

function handleKey(event) {
  const action = event.key === " " && event.shiftKey ? goBack : (KEY_ACTIONS[event.key] ?? KEY_ACTIONS[event.key.toLowerCase()]);
  if (!action || isKeyForControl(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  document.activeElement.blur();
  action();
}

let pointerDown;
addEventListener("pointerdown", (event) => {
  pointerDown = event.button || event.target.closest(".controls, a, #notes") ? null : event;
});
addEventListener("pointerup", (event) => {
  if (!pointerDown || !event.isPrimary || !getSelection().isCollapsed) return;
  const [dx, dy] = [event.clientX - pointerDown.clientX, event.clientY - pointerDown.clientY];
  if (Math.hypot(dx, dy) < 10) (event.clientX < innerWidth / 4 ? goBack : goForward)();
  else if (Math.abs(dx) > Math.max(40, Math.abs(dy))) (dx > 0 ? goBack : goForward)();
});

// On a squarer screen the stage grows taller, up to 4:3.
function resizeStage() {
  const height = Math.min(Math.max((1280 * innerHeight) / innerWidth, 720), 960);
  document.body.style.setProperty("--height", `${height}px`);
  document.body.style.setProperty("--scale", Math.min(innerWidth / 1280, innerHeight / height));
}

const openSlideInUrl = () => openSlide((parseInt(location.hash.slice(1)) || 1) - 1);
addEventListener("keydown", handleKey);
addEventListener("resize", resizeStage);
addEventListener("hashchange", openSlideInUrl);
resizeStage();
openSlideInUrl();
document.body.classList.add("ready");
