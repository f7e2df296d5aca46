import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const backend = { target: "http://127.0.0.1:8470" };

export default defineConfig({
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: { outDir: "../backend/diskscape/static", emptyOutDir: true, chunkSizeWarningLimit: 600 },
  server: { proxy: { "/api": backend, "/diskscape-agent.pyz": backend } },
});
