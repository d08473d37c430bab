{
  const { dataset } = document.documentElement;
  const wide = matchMedia("(min-width: 60rem)").matches;
  dataset.sidebar = wide ? "open" : "closed";
  try {
    if (wide) dataset.sidebar = localStorage.getItem("hedgerow-sidebar") ?? "open";
    const theme = localStorage.getItem("hedgerow-theme");
    if (theme) dataset.theme = theme;
  } catch {
    // The browser keeps nothing for this page, so the defaults stand.
  }
}
