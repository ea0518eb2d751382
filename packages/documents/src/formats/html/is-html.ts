const WHOLE_PAGE = /^\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*){0,8}<(?:!doctype\s+html|html|head|body)[\s>]/is;
const TAG = /<(?:html|body|meta|p|div|span|font|table|br|h[1-6]|[ou]l|pre|[biua])(?:\s[^<>]*)?\/?>/i;
const SOURCE_FILE = /\.(?:md|markdown|xml|svg|json|[ct]sv)$/i;
const SAMPLE = 16_384;

/**
 * Whether text is a web page. A piece of HTML with no `<html>` around it could as well be Markdown or a note about
 * HTML, so it needs a name that says so, or to be the part of another file, which has no name.
 */
export function isHtml(text: string, name: string | undefined): boolean {
  const head = text.slice(0, SAMPLE);
  if (name !== undefined && SOURCE_FILE.test(name)) return false;
  if (WHOLE_PAGE.test(head.slice(0, 2048))) return true;
  if (name === undefined || /\.(?:x?html?|doc|xls)$/i.test(name)) return TAG.test(head);
  // A filing at the SEC wraps its page in a few tags of its own.
  return /^\s*</.test(head) && /<html[\s>]/i.test(head);
}
