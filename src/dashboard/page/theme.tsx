import type { VNode } from "preact";

const KEY = "hedgerow-theme";

export function applyTheme(theme = localStorage.getItem(KEY)): void {
  if (theme) document.documentElement.dataset.theme = theme;
}

export function ThemeButton(): VNode {
  const toggle = (): void => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const theme = (document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark";
    applyTheme(theme);
    localStorage.setItem(KEY, theme);
  };
  return (
    <button type="button" class="theme" aria-label="Switch between light and dark" onClick={toggle}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.25" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
      </svg>
    </button>
  );
}
