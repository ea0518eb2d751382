import { dirname } from "node:path/posix";
import type { Command } from "./backend.ts";

/** Not all of /System, whose Volumes/Data is the user's disk, nor all of /usr, whose `local` holds Homebrew's data. */
const PROGRAM_FOLDERS = [
  ["/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share"],
  ["/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes", "/Library/Apple"],
  ["/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select"],
].flat();

const DEVICES = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/stdin", "/dev/stdout", "/dev/stderr"];
const SYSTEM_LINKS = ["/etc", "/tmp", "/var", "/private/etc/localtime"];
const KERNEL_FACTS = [
  "argmax",
  "hostname",
  "maxfilesperproc",
  "osrelease",
  "ostype",
  "osversion",
  "usrstack64",
  "version",
];

/** A denial is otherwise written to the system log, with the path that was asked for. */
const QUIET = "(with no-log)";

function parents(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...parents(parent)];
}

/** The arguments of `sandbox-exec`. Every path that we did not choose is a parameter, never a part of the profile. */
export function seatbeltArguments(
  { folder, writable }: Pick<Command, "folder" | "writable">,
  hidden: string[],
): string[] {
  const definitions: string[] = [];
  const parameter = (path: string): string => {
    const name = `PATH_${definitions.length}`;
    definitions.push(`${name}=${path}`);
    return `(param "${name}")`;
  };
  const each = (filter: string, values: string[]): string => values.map((value) => `(${filter} "${value}")`).join(" ");
  const theFolder = parameter(folder);
  const inFolder = `(subpath ${theFolder})`;
  const aboveFolder = parents(folder).map((path) => `(literal ${parameter(path)})`);
  const aboveSystem = [...new Set([...PROGRAM_FOLDERS, ...DEVICES, ...SYSTEM_LINKS].flatMap(parents))];

  const profile = [
    "(version 1)",
    `(deny default ${QUIET})`,
    // `deny default` leaves these open. The first would show other processes' arguments and environments.
    `(deny process-info* nvram* iokit-get-properties file-map-executable ${QUIET})`,
    // A hard link would bring an outside file in, and these two fcntls change a file that is open only for reading.
    `(deny file-link ${QUIET})`,
    `(deny system-fcntl (fcntl-command 80 110) ${QUIET})`,
    "(allow process-fork)",
    "(allow signal (target same-sandbox))",
    "(allow process-info* (target same-sandbox))",
    `(allow sysctl-read (sysctl-name-prefix "hw.") ${each(
      "sysctl-name",
      KERNEL_FACTS.map((name) => `kern.${name}`),
    )})`,
    `(allow file-read* file-map-executable process-exec ${each("subpath", PROGRAM_FOLDERS)} ${inFolder})`,
    // The dynamic loader aborts unless it can read the root folder itself.
    `(allow file-read* ${each("literal", ["/", ...SYSTEM_LINKS, ...DEVICES])} (subpath "/dev/fd"))`,
    `(allow file-read-metadata ${each("literal", aboveSystem)} ${aboveFolder.join(" ")})`,
    '(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))',
    ...(writable ? [`(allow file-write* ${inFolder})`] : []),
    // Of two rules that match, the later wins. The folder itself must not be swapped for a link.
    `(deny file-write* (literal ${theFolder}) ${QUIET})`,
    ...hidden.map((path) => `(deny file-read* file-map-executable process-exec (subpath ${parameter(path)}) ${QUIET})`),
  ];
  return ["-p", profile.join("\n"), ...definitions.flatMap((definition) => ["-D", definition])];
}
