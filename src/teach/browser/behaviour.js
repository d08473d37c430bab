// A block, so that no name here meets one of a lesson's own scripts.
{
  const { dataset } = document.documentElement;
  const wide = matchMedia("(min-width: 60rem)");
  const sidebar = document.querySelector(".hr-sidebar");
  const toggle = document.querySelector(".hr-toggle");
  const sections = document.querySelector(".hr-sections");

  const remember = (name, value) => {
    try {
      if (value) localStorage.setItem(`hedgerow-${name}`, value);
      else localStorage.removeItem(`hedgerow-${name}`);
    } catch {
      // The choice then lasts for this page only.
    }
  };

  const centreCurrent = (list) => {
    const current = list?.querySelector("[aria-current]");
    if (current) list.scrollTop = current.offsetTop - list.clientHeight / 2;
  };

  const showSidebar = (open) => {
    dataset.sidebar = open ? "open" : "closed";
    toggle?.setAttribute("aria-expanded", open);
    centreCurrent(sidebar?.querySelector(".hr-pages"));
  };

  const closeDrawer = () => wide.matches || showSidebar(false);

  showSidebar(dataset.sidebar === "open");
  wide.addEventListener("change", () => showSidebar(wide.matches));
  toggle?.addEventListener("click", () => {
    showSidebar(dataset.sidebar !== "open");
    if (wide.matches) remember("sidebar", dataset.sidebar);
  });

  document.querySelector(".hr-theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    // Back at the system's choice, the pages follow the system again.
    if ((dataset.theme ?? system) !== system) delete dataset.theme;
    else dataset.theme = system === "dark" ? "light" : "dark";
    remember("theme", dataset.theme);
  });

  // Made here, because giving headings ids in the file would change what the author wrote.
  for (const [index, heading] of document.querySelectorAll("main h2").entries()) {
    heading.id ||= `hr-section-${index + 1}`;
    const link = Object.assign(document.createElement("a"), {
      href: `#${encodeURIComponent(heading.id)}`,
      textContent: heading.textContent,
    });
    sections.lastElementChild.appendChild(document.createElement("li")).append(link);
    sections.hidden = false;
  }

  for (const menu of document.querySelectorAll(".hr-menu"))
    menu.addEventListener("toggle", () => centreCurrent(menu.lastElementChild));

  addEventListener("click", ({ target }) => {
    const onLink = target.closest("a");
    for (const menu of document.querySelectorAll(".hr-menu[open]")) menu.open = !onLink && menu.contains(target);
    if (onLink || !target.closest(".hr-sidebar, .hr-toggle")) closeDrawer();
  });

  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    const menu = document.querySelector(".hr-menu[open]");
    menu?.removeAttribute("open");
    if (menu) menu.firstElementChild.focus();
    else closeDrawer();
  });
}
