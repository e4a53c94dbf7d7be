
/** The files embedded in the report, by path. Each is in gzip and base64. */
const files = readData("file-data");

async function saveFile(path) {
  const bytes = Uint8Array.from(atob(files[path]), (character) => character.charCodeAt(0));
  const unpacked = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const href = URL.createObjectURL(await new Response(unpacked).blob());
  element("a", { href, download: path.split("/").at(-1) }).click();
}

addEventListener("click", (event) => {
  const path = event.target.dataset?.file;
  if (!Object.hasOwn(files, path)) return;
  event.preventDefault();
  saveFile(path);
});
