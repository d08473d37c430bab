import { useEffect, useState } from "preact/hooks";
import { escapeText } from "../../contract/quoting.ts";
import type { Board } from "../board.ts";

const RETRY_MS = 400;

/** Every request carries the token of the page's own address. */
function address(path: string, query: Record<string, string> = {}): string {
  const token = new URLSearchParams(location.search).get("token") ?? "";
  return `${path}?${new URLSearchParams({ ...query, token })}`;
}

/** Preact keeps markup as text. This keeps a name from disguising itself with control or direction characters. */
export function parse<T>(json: string): T {
  return JSON.parse(json, (_key, value) => (typeof value === "string" ? escapeText(value, "\n\t") : value));
}

export function useBoard(): { board: Board | undefined; isLive: boolean } {
  const [board, setBoard] = useState<Board>();
  const [isLive, setLive] = useState(true);
  useEffect(() => {
    const connect = (): void => {
      const source = new EventSource(address("/board"));
      source.onmessage = ({ data }) => {
        const news = parse<Board>(data);
        setBoard((known) => ({ ...known, ...news }));
        setLive(true);
      };
      // The browser's own retry takes seconds, and gives up after a refusal.
      source.onerror = () => {
        source.close();
        setLive(false);
        setTimeout(connect, RETRY_MS);
      };
    };
    connect();
  }, []);
  return { board, isLive };
}

/** Asks again when `version` changes, and shows the old answer meanwhile. */
export function useText(path: string, query: Record<string, string>, version = ""): { text?: string; fault?: string } {
  const [answer, setAnswer] = useState({});
  const url = address(path, query);
  useEffect(() => {
    const request = new AbortController();
    fetch(url, request)
      .then(async (response) => setAnswer({ [response.ok ? "text" : "fault"]: await response.text() }))
      .catch(() => request.signal.aborted || setAnswer({ fault: "The server does not answer." }));
    return () => request.abort();
  }, [url, version]);
  return answer;
}
