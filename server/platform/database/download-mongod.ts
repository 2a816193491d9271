import { mkdir, rm } from 'node:fs/promises';
import { DryMongoBinary, type DryMongoBinaryOptions } from 'mongodb-memory-server-core/lib/util/DryMongoBinary.js';
import { MongoBinaryDownload } from 'mongodb-memory-server-core/lib/util/MongoBinaryDownload.js';
import { bypassesProxy } from '../outbound/proxy-variables.js';

const VERSION = '8.0.17';

/** Fetches MongoDB's own build for this system into `folder`, checks its checksum, and returns the path of mongod. */
export async function downloadMongod(folder: string, onProgress: (line: string) => void): Promise<string> {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  const options = await DryMongoBinary.generateOptions({ version: VERSION, downloadDir: folder });
  const download = new MongoBinaryDownload({ ...withPublishedBuild(options), downloadDir: folder, checkMD5: true });

  // Left to itself, the library accepts any certificate.
  const fetchFile = download.httpDownload.bind(download);
  download.httpDownload = (url, request, ...rest) => {
    // It also takes the proxy from the environment, but does not read NO_PROXY.
    const agent = bypassesProxy(url) ? undefined : request.agent;
    return fetchFile(url, { ...request, agent, rejectUnauthorized: true }, ...rest);
  };

  let tenthsShown = 0;
  // The library would write to stdout, which is not ours to use.
  download.printDownloadProgress = (chunk) => {
    const progress = download.dlProgress;
    progress.current += chunk.length;
    const tenths = Math.floor((10 * progress.current) / progress.length);
    if (tenths <= tenthsShown || !progress.length) return;
    tenthsShown = tenths;
    onProgress(`Downloading MongoDB ${VERSION}: ${tenths * 10}% of ${progress.totalMb} MB`);
  };
  return download.getMongodPath();
}

/** MongoDB has no ARM build for Debian. Ubuntu 22.04's needs no newer glibc or OpenSSL than Debian 12 has. */
export function withPublishedBuild<Options extends Pick<DryMongoBinaryOptions, 'arch' | 'os'>>(
  options: Options,
): Options {
  const { arch, os } = options;
  const names = os && 'dist' in os ? [os.dist, ...(os.id_like ?? [])].join(' ') : '';
  const isArmDebian = (arch === 'arm64' || arch === 'aarch64') && /debian/i.test(names) && !/ubuntu/i.test(names);
  return isArmDebian ? { ...options, os: { os: 'linux', dist: 'ubuntu', release: '22.04' } } : options;
}
