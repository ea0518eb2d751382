// How the installers are made. The operator's settings come from the environment: see docs/running/distribution.md.
import type { Configuration, WindowsConfiguration } from "electron-builder";
import { APP_ID, APP_NAME, updateFeed } from "./electron/identity.ts";
import { FUSES } from "./electron/security.ts";

const RESOURCES = "apps/desktop/electron/resources";

function azureSigning(env: NodeJS.ProcessEnv): WindowsConfiguration["azureSignOptions"] {
  if (!env.JUNIOR_AZURE_ENDPOINT) return undefined;
  const need = (name: string): string => {
    const value = env[name];
    if (!value) throw new Error(`JUNIOR_AZURE_ENDPOINT is set, so ${name} must be set too.`);
    return value;
  };
  return {
    endpoint: env.JUNIOR_AZURE_ENDPOINT,
    codeSigningAccountName: need("JUNIOR_AZURE_ACCOUNT"),
    certificateProfileName: need("JUNIOR_AZURE_PROFILE"),
    publisherName: need("JUNIOR_PUBLISHER"),
  };
}

export function configurationFor(env: NodeJS.ProcessEnv): Configuration {
  const updateUrl = env.JUNIOR_UPDATE_URL;
  if (updateUrl && !(URL.canParse(updateUrl) && new URL(updateUrl).protocol === "https:"))
    throw new Error("JUNIOR_UPDATE_URL must be an https:// address.");
  // An unsigned app has no publisher to check an update against, and would install whatever the address served.
  const signed = { forceCodeSigning: Boolean(updateUrl), publish: updateUrl ? updateFeed(updateUrl) : null };
  const hasAppleIdentity = Boolean(updateUrl || env.CSC_LINK || env.CSC_NAME);
  const publisher = env.JUNIOR_PUBLISHER || APP_NAME;
  return {
    appId: APP_ID,
    productName: APP_NAME,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: electron-builder fills these in
    artifactName: "junior-sealed-${version}-${os}-${arch}.${ext}",
    directories: { output: "release", buildResources: RESOURCES },
    extraMetadata: {
      main: "dist/lib/electron-main.js",
      productName: APP_NAME,
      desktopName: "junior-sealed.desktop",
      author: { name: publisher },
      ...(env.JUNIOR_HOMEPAGE && { homepage: env.JUNIOR_HOMEPAGE }),
    },
    // The production dependencies are added to these, with their WebAssembly, fonts and OCR data.
    files: [
      "dist/**",
      "policies/**",
      "LICENSE",
      "!**/*.map",
      // Apple's notary refuses a binary that is not signed, even one for another system that is never loaded.
      `!node_modules/*/prebuilds/!(${process.platform}-${process.arch}){,/**}`,
      "!**/*.bare",
    ],
    asar: true,
    // The system loads a native module, and the data that it reads, from real files.
    asarUnpack: ["**/*.node", "node_modules/@napi-rs/*-*/**"],
    // Every native module is prebuilt for Node-API, which Electron shares.
    npmRebuild: false,
    electronFuses: FUSES,
    publish: null,
    mac: {
      ...signed,
      target: ["dmg", "zip"],
      category: "public.app-category.productivity",
      // Setting fuses voids Electron's own signature, and Apple silicon runs nothing that has none.
      ...(!hasAppleIdentity && { identity: "-" }),
      hardenedRuntime: hasAppleIdentity,
      notarize: hasAppleIdentity,
      entitlements: `${RESOURCES}/entitlements.mac.plist`,
      entitlementsInherit: `${RESOURCES}/entitlements.mac.plist`,
    },
    win: { ...signed, target: ["nsis"], verifyUpdateCodeSignature: true, azureSignOptions: azureSigning(env) },
    nsis: { oneClick: false, deleteAppDataOnUninstall: false },
    // No AppImage, whose launcher turns Chromium's sandbox off. No updater, which checks no signature on Linux.
    linux: { target: ["deb"], category: "Office", maintainer: publisher, syncDesktopName: true },
    deb: { recommends: ["bubblewrap", "gnome-keyring"] },
  };
}

export default function configuration(): Configuration {
  return configurationFor(process.env);
}
