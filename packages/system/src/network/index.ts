export { blockedResponse, NetworkFault, networkFault } from "./faults.ts";
export { type SystemProxy, useNetwork } from "./proxied-fetch.ts";
export { isLoopback } from "./proxy-settings.ts";
