import "@mantine/core/styles.css";
import "./global.css";
import "./print.css";
import { MantineProvider } from "@mantine/core";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter } from "react-router";
import { SessionGate } from "@/features/auth/session-gate";
import { queryClient } from "@/shared/api/query-client";
import { AppRoutes } from "./app-routes";
import { cssVariables, theme } from "./theme";

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queryClient}>
        {/* Inputs are bound to the URL, so it must not lag behind them in a transition. */}
        <BrowserRouter useTransitions={false}>
          <SessionGate>
            <AppRoutes />
          </SessionGate>
        </BrowserRouter>
      </QueryClientProvider>
    </MantineProvider>
  </StrictMode>,
);
