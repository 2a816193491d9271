import { exportSettings } from '../platform/tracing/export-settings.js';

/** Starts to export traces if the variables ask for it, and only then loads the SDK. Returns the way to flush them. */
export async function exportTraces(): Promise<() => Promise<void>> {
  const settings = exportSettings(process.env);
  if (!settings) return async () => {};
  const { startExporting } = await import('../platform/tracing/exporter.js');
  return startExporting(settings, (reason) => console.error(`warning: Traces could not be sent: ${reason}`));
}
