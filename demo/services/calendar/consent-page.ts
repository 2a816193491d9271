import { html } from '../../html.js';

export const SCOPES: Record<string, string> = {
  'calendar.read': 'See the events in your calendar',
  'calendar.write': 'Add events to your calendar',
};

export function consentPage(request: { id: string; client: string; returnHost: string; scopes: string[] }): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · Daybook</title>
<link rel="icon" href="data:,">
<style>
  :root { color-scheme: light dark; --page: #f3f3fa; --card: #fff; --ink: #1c1b2e; --quiet: #5f5e75; --line: #dedeea }
  @media (prefers-color-scheme: dark) { :root { --page: #14131f; --card: #1e1d2e; --ink: #eeedf8; --quiet: #a8a7bf; --line: #38374f } }
  body { display: grid; place-items: center; min-height: 100vh; margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif }
  main { max-width: 340px; margin: 16px; padding: 28px; border: 1px solid var(--line); border-radius: 16px; background: var(--card) }
  header, form { display: flex; align-items: center; gap: 10px; font-weight: 600 }
  h1 { margin: 20px 0 16px; font-size: 21px; line-height: 1.3; overflow-wrap: anywhere }
  .account { padding: 10px 14px; border: 1px solid var(--line); border-radius: 10px }
  small { display: block; color: var(--quiet); font-size: 13px }
  ul { margin: 16px 0; padding-left: 20px } li { margin: 6px 0 }
  form { margin-top: 20px }
  button { flex: 1; padding: 11px; border: 1px solid var(--line); border-radius: 10px; background: none; color: inherit; font: inherit; cursor: pointer }
  [value=allow] { border-color: transparent; background: #5145cd; color: #fff }
</style>
<main>
  <header>
    <svg width="28" height="28" viewBox="0 0 28 28" aria-hidden="true"><rect width="28" height="28" rx="7" fill="#5145cd"/><path d="M7 9h14v12H7zm0 4h14M11 6v4m6-4v4" fill="none" stroke="#fff" stroke-width="1.8" stroke-linejoin="round"/></svg>
    Daybook
  </header>
  <h1>Let ${request.client} use your calendar?</h1>
  <div class="account">Demo account<small>Already signed in, so it needs no password</small></div>
  <ul>${request.scopes.map((scope) => html`<li>${SCOPES[scope]}</li>`)}</ul>
  <small>You will return to ${request.returnHost}. You can disconnect from the chat at any time.</small>
  <form method="post" action="/consent">
    <input type="hidden" name="request" value="${request.id}">
    <button name="decision" value="deny">Deny</button>
    <button name="decision" value="allow">Allow</button>
  </form>
</main>
</html>`.text;
}
