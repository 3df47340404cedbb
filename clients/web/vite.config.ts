import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  resolve: { dedupe: ["@bufbuild/protobuf"] },
  // The Host header is passed on as it is, or the server would see another origin.
  server: {
    proxy: { "/cardhall.v1.": { target: process.env.CARDHALL_URL ?? "http://127.0.0.1:8080" } },
  },
  build: {
    outDir: "../../service/cardhall/service/web",
    emptyOutDir: true,
    assetsInlineLimit: 0, // The content security policy refuses data: URLs.
    modulePreload: false,
    license: { fileName: "licenses.txt" },
    // The server revalidates every file, so names need no hash.
    rolldownOptions: { output: { entryFileNames: "page.js", assetFileNames: "page[extname]" } },
  },
});
