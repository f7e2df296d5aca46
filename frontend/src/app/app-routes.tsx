import { lazy } from "react";
import { Route, Routes } from "react-router";
import { LandscapeRoute } from "./routes/landscape";
import { NotFoundRoute } from "./routes/not-found";
import { StartRoute } from "./routes/start";
import { WithId } from "./routes/with-id";
import { Shell } from "./shell";

// Only the landscape and its guide are in the first download.
const SystemRoute = lazy(() => import("./routes/system"));
const FindingsRoute = lazy(() => import("./routes/findings"));
const FindingRoute = lazy(() => import("./routes/finding"));
const HistoryRoute = lazy(() => import("./routes/history"));
const ReportRoute = lazy(() => import("./routes/report"));
const CostRoute = lazy(() => import("./routes/cost"));
const CompareRoute = lazy(() => import("./routes/compare"));
const HostsRoute = lazy(() => import("./routes/hosts"));
const CoverageRoute = lazy(() => import("./routes/coverage"));
const AddHostRoute = lazy(() => import("./routes/add-host"));
const ImportHostRoute = lazy(() => import("./routes/import-host"));
const RulesRoute = lazy(() => import("./routes/rules"));
const RuleRoute = lazy(() => import("./routes/rule"));
const PolicyRoute = lazy(() => import("./routes/policy"));
const HostRoute = lazy(() => import("./routes/host"));
const BenchmarksRoute = lazy(() => import("./routes/benchmarks"));
const BenchmarkRoute = lazy(() => import("./routes/benchmark"));
const BenchmarkEvidenceRoute = lazy(() => import("./routes/benchmark-evidence"));
const VolumeBenchmarksRoute = lazy(() => import("./routes/volume-benchmarks"));
const PlannerRoute = lazy(() => import("./routes/planner"));
const TerraformRoute = lazy(() => import("./routes/terraform"));
const GoLiveRoute = lazy(() => import("./routes/golive"));
const GoLivesRoute = lazy(() => import("./routes/golives"));
const ReadinessRoute = lazy(() => import("./routes/readiness"));
const SystemReadinessRoute = lazy(() => import("./routes/system-readiness"));
const HostReadinessRoute = lazy(() => import("./routes/host-readiness"));
const AlertsRoute = lazy(() => import("./routes/alerts"));
const SettingsRoute = lazy(() => import("./routes/settings"));
const StatusRoute = lazy(() => import("./routes/status"));
const PasswordRoute = lazy(() => import("./routes/password"));

export function AppRoutes() {
  return (
    <Routes>
      <Route element={<Shell />}>
        <Route index element={<LandscapeRoute />} />
        <Route path="start" element={<StartRoute />} />
        <Route path="systems/:id" element={<WithId page={SystemRoute} />} />
        <Route path="systems/:id/golive" element={<WithId page={GoLiveRoute} />} />
        <Route path="golives" element={<GoLivesRoute />} />
        <Route path="readiness" element={<ReadinessRoute />} />
        <Route path="readiness/systems/:id" element={<WithId page={SystemReadinessRoute} />} />
        <Route path="readiness/hosts/:id" element={<WithId page={HostReadinessRoute} />} />
        <Route path="findings" element={<FindingsRoute />} />
        <Route path="findings/:id" element={<WithId page={FindingRoute} />} />
        <Route path="history" element={<HistoryRoute />} />
        <Route path="report" element={<ReportRoute />} />
        <Route path="cost" element={<CostRoute />} />
        <Route path="compare" element={<CompareRoute />} />
        <Route path="hosts" element={<HostsRoute />} />
        <Route path="coverage" element={<CoverageRoute />} />
        <Route path="hosts/add" element={<AddHostRoute />} />
        <Route path="hosts/import" element={<ImportHostRoute />} />
        <Route path="hosts/:id" element={<WithId page={HostRoute} />} />
        <Route path="benchmarks" element={<BenchmarksRoute />} />
        <Route path="benchmarks/volume" element={<VolumeBenchmarksRoute />} />
        <Route path="benchmarks/planner" element={<PlannerRoute />} />
        <Route path="benchmarks/:id" element={<WithId page={BenchmarkRoute} />} />
        <Route path="benchmarks/:id/evidence" element={<WithId page={BenchmarkEvidenceRoute} />} />
        <Route path="terraform" element={<TerraformRoute />} />
        <Route path="alerts" element={<AlertsRoute />} />
        <Route path="rules" element={<RulesRoute />} />
        <Route path="rules/:id" element={<RuleRoute />} />
        <Route path="policy" element={<PolicyRoute />} />
        <Route path="settings" element={<SettingsRoute />} />
        <Route path="status" element={<StatusRoute />} />
        <Route path="password" element={<PasswordRoute />} />
        <Route path="*" element={<NotFoundRoute />} />
      </Route>
    </Routes>
  );
}
